#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "bayesift/errors.hpp"
#include "bayesift/matrix.hpp"
#include "matrix/blocks.hpp"

namespace bayesift::matrix {
namespace {

double weight_of(const Targets& targets, std::size_t row) {
  return targets.weights.empty() ? 1 : targets.weights[row];
}

void check_targets(const Matrix& matrix, const Targets& targets) {
  expect_size("classes of rows", targets.class_of_row.size(), matrix.rows);
  if (!targets.weights.empty()) expect_size("weights", targets.weights.size(), matrix.rows);
  for (const std::size_t index : targets.class_of_row) {
    if (index >= targets.classes) throw UsageError(fmt::format("there is no class {}.", index));
  }
}

/// Fills `total` with what `add(block, sums)` adds for all the blocks. Each part of the rows has
/// sums of its own, and the parts depend on the sizes alone, so rounding is the same on any
/// threads.
void accumulate(const Matrix& matrix, std::span<double> total, const Execution& execution,
                const std::function<void(const Block&, double* sums)>& add) {
  const std::size_t values = stored_values(matrix);
  const std::size_t affordable = 1 + values / (8 * total.size() + 1);
  std::vector<std::vector<double>> parts(
      std::bit_floor(std::min(worthwhile_parts(values), affordable)));
  std::ranges::fill(total, 0);
  for_each_block(matrix, parts.size(), "counting", execution,
                 [&](const Block& block, std::size_t part) {
                   if (part == 0) return add(block, total.data());
                   parts[part].resize(total.size(), 0);
                   add(block, parts[part].data());
                 });
  for (const std::vector<double>& sums : parts) {
    kernels().add_values(sums.data(), sums.size(), 1, total.data());
  }
}

/// Each class's heaviest row. Deviations from it keep their digits when squared and summed, which
/// the values themselves would not if they lay far from zero.
std::vector<double> origins_by_class(const Matrix& matrix, const Targets& targets) {
  std::vector<std::optional<std::size_t>> heaviest(targets.classes);
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    std::optional<std::size_t>& known = heaviest[targets.class_of_row[row]];
    if (!known || weight_of(targets, row) > weight_of(targets, *known)) known = row;
  }
  std::vector<double> origins(targets.classes * matrix.columns);
  for (std::size_t c = 0; c < targets.classes; ++c) {
    const std::optional<std::size_t> row = heaviest[c];
    if (!row) continue;
    for_each_block(matrix, *row, *row + 1, [&](const Block& block) {
      std::copy_n(block.values, matrix.columns, origins.data() + c * matrix.columns);
    });
  }
  return origins;
}

}  // namespace

void sum_by_class(const Matrix& matrix, const Targets& targets, std::span<double> sums,
                  const Execution& execution) {
  const std::size_t width = matrix.features();
  check_targets(matrix, targets);
  expect_size("sums", sums.size(), targets.classes * width);
  const Kernels& kernel = kernels();
  accumulate(matrix, sums, execution, [&](const Block& block, double* table) {
    for (std::size_t row = 0; row < block.rows; ++row) {
      double* of_class = table + targets.class_of_row[block.first_row + row] * width;
      const double weight = weight_of(targets, block.first_row + row);
      if (!block.is_sparse()) {
        kernel.add_values(block.values + row * width, width, weight, of_class);
        continue;
      }
      for (std::size_t i = block.starts[row]; i < block.starts[row + 1]; ++i) {
        of_class[block.feature_of_value[i]] += weight * block.values[i];
      }
    }
  });
}

void moments_by_class(const Matrix& matrix, const Targets& targets, std::span<double> means,
                      std::span<double> variances, const Execution& execution) {
  const std::size_t width = matrix.columns;
  const std::size_t cells = targets.classes * width;
  if (reads_as_sparse(matrix)) throw UsageError("moments need a dense matrix.");
  check_targets(matrix, targets);
  expect_size("means", means.size(), cells);
  expect_size("variances", variances.size(), cells);

  const std::vector<double> origins = origins_by_class(matrix, targets);
  const Kernels& kernel = kernels();
  // The deviations by class, then their squares, then the weight of each class.
  std::vector<double> sums(2 * cells + targets.classes);
  accumulate(matrix, sums, execution, [&](const Block& block, double* table) {
    for (std::size_t row = 0; row < block.rows; ++row) {
      const std::size_t c = targets.class_of_row[block.first_row + row];
      const double weight = weight_of(targets, block.first_row + row);
      kernel.add_deviations(block.values + row * width, origins.data() + c * width, width, weight,
                            table + c * width, table + cells + c * width);
      table[2 * cells + c] += weight;
    }
  });
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const double weight = sums[2 * cells + cell / width];
    const double shift = sums[cell] / weight;
    means[cell] = weight == 0 ? 0 : origins[cell] + shift;
    variances[cell] = weight == 0 ? 0 : std::max(0.0, sums[cells + cell] / weight - shift * shift);
  }
}

}  // namespace bayesift::matrix
