#include "matrix/blocks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "bayesift/errors.hpp"

namespace bayesift::matrix {
namespace {

/// So few that the processor is still fetching ahead while one block is used.
constexpr std::size_t block_values = 512;

std::size_t size_of(const Indices& indices) {
  return std::visit([](auto span) { return span.size(); }, indices);
}

/// A negative index comes out too large for anything.
std::size_t index_at(const Indices& indices, std::size_t position) {
  return std::visit([&](auto span) { return static_cast<std::size_t>(span[position]); }, indices);
}

/// Copies `rows` rows that do not lie one after another. Each column may be a run of its own in
/// memory, more runs than the processor follows, so it is told what the next block will need.
template <class T>
void gather(const T* values, Dense dense, std::ptrdiff_t rows, std::ptrdiff_t width,
            bool more_follow, double* out) {
  constexpr std::ptrdiff_t cache_line = 64 / sizeof(T);
  for (std::ptrdiff_t column = 0; column < width; ++column) {
    const T* in = values + column * dense.column_step;
    for (std::ptrdiff_t row = 0; more_follow && row < rows; row += cache_line) {
      __builtin_prefetch(in + (rows + row) * dense.row_step, 0, 2);
    }
#pragma GCC unroll 8
    for (std::ptrdiff_t row = 0; row < rows; ++row) {
      out[row * width + column] = static_cast<double>(in[row * dense.row_step]);
    }
  }
}

class BlockReader {
 public:
  explicit BlockReader(const Matrix& matrix) : matrix_(matrix), features_(matrix.features()) {}

  /// The block that begins at row `first` and ends at `last` or before. It lasts until the next.
  Block read(std::size_t first, std::size_t last) {
    const Sparse* sparse = std::get_if<Sparse>(&matrix_.layout);
    Block block = sparse != nullptr ? read_sparse(*sparse, first, last)
                                    : read_dense(std::get<Dense>(matrix_.layout), first, last);
    const std::size_t count = block.is_sparse() ? starts_.back() : block.rows * matrix_.columns;
    check(block, count);
    if (matrix_.binarize) {
      double* binary = at_least(values_, count);
      kernels_.binarize(block.values, count, *matrix_.binarize, binary);
      block.values = binary;
    }
    return matrix_.categories.empty() ? block : spread_categories(block);
  }

 private:
  const double* as_doubles(std::size_t first, std::size_t count) {
    if (const auto* doubles = std::get_if<const double*>(&matrix_.values)) return *doubles + first;
    kernels_.widen(matrix_.values, first, count, at_least(values_, count));
    return values_.data();
  }

  Block read_dense(const Dense& dense, std::size_t first, std::size_t last) {
    const auto width = static_cast<std::ptrdiff_t>(matrix_.columns);
    const std::ptrdiff_t start = static_cast<std::ptrdiff_t>(first) * dense.row_step;
    const bool contiguous = dense.column_step == 1 && dense.row_step == width;
    // Rows are scored in fours, and a column-major matrix needs runs of several cache lines.
    const std::size_t multiple = contiguous ? 4 : 32;
    const std::size_t wanted = (block_values / (matrix_.columns + 1) / multiple + 1) * multiple;
    const auto rows = static_cast<std::ptrdiff_t>(std::min(wanted, last - first));
    Block block = {first, static_cast<std::size_t>(rows), features_, nullptr, nullptr, nullptr};
    if (contiguous) {
      block.values = as_doubles(start, rows * width);
      return block;
    }
    double* out = at_least(values_, rows * width);
    const bool more_follow = last - first >= 2 * wanted;
    std::visit([&](auto* values) { gather(values + start, dense, rows, width, more_follow, out); },
               matrix_.values);
    block.values = out;
    return block;
  }

  Block read_sparse(const Sparse& sparse, std::size_t first, std::size_t last) {
    const std::size_t start = index_at(sparse.starts, first);
    starts_.assign(1, 0);
    for (std::size_t row = first; row < last && starts_.back() + row - first < block_values;
         ++row) {
      const std::size_t end = index_at(sparse.starts, row + 1);
      if (end < start + starts_.back() || end > size_of(sparse.columns)) {
        throw DataError(fmt::format("row {}: the sparse matrix's row starts are damaged.", row));
      }
      starts_.push_back(end - start);
    }
    const std::size_t count = starts_.back();
    if (!kernels_.narrow(sparse.columns, start, count, features_, at_least(indices_, count))) {
      throw DataError(fmt::format("row {} or later: the sparse matrix has a column past its {}.",
                                  first, matrix_.columns));
    }
    const double* values = as_doubles(start, count);
    return {first, starts_.size() - 1, features_, values, indices_.data(), starts_.data()};
  }

  void check(const Block& block, std::size_t count) const {
    if (kernels_.all_valid(block.values, count, matrix_.allow_negative)) return;
    std::size_t bad = 0;
    while (bad + 1 < count && kernels_.all_valid(block.values + bad, 1, matrix_.allow_negative))
      ++bad;
    std::size_t row = bad / matrix_.columns;
    std::size_t column = bad % matrix_.columns;
    if (block.is_sparse()) {
      row = std::ranges::upper_bound(starts_, bad) - starts_.begin() - 1;
      column = block.feature_of_value[bad];
    }
    const double value = block.values[bad];
    throw DataError(fmt::format("row {}, column {}: {} is {}.", block.first_row + row, column,
                                value, std::isfinite(value) ? "negative" : "not a finite number"));
  }

  Block spread_categories(const Block& block) {
    const std::size_t width = matrix_.columns;
    std::uint32_t* features = at_least(indices_, block.rows * width);
    starts_.assign(1, 0);
    for (std::size_t row = 0; row < block.rows; ++row) {
      std::size_t first_feature = 0;
      for (std::size_t column = 0; column < width; ++column) {
        const double value = block.values[row * width + column];
        const std::int64_t known = matrix_.categories[column];
        if (value <= -1 || value >= static_cast<double>(known)) {
          throw DataError(fmt::format("row {}, column {}: category {} is not among the {} known.",
                                      block.first_row + row, column, value, known));
        }
        *features++ = first_feature + static_cast<std::int64_t>(value);
        first_feature += known;
      }
      starts_.push_back(starts_.back() + width);
    }
    ones_.resize(std::max(ones_.size(), starts_.back()), 1);
    return {block.first_row, block.rows, features_, ones_.data(), indices_.data(), starts_.data()};
  }

  const Matrix& matrix_;
  std::size_t features_;
  const Kernels& kernels_ = kernels();
  Buffer<double> values_;
  Buffer<double> ones_;
  Buffer<std::uint32_t> indices_;
  Buffer<std::size_t> starts_;
};

void check_shape(const Matrix& matrix) {
  if (matrix.features() > std::numeric_limits<std::int32_t>::max()) {
    throw DataError(
        fmt::format("the matrix has {} features; the limit is 2^31 - 1.", matrix.features()));
  }
  if (!matrix.categories.empty())
    expect_size("categories", matrix.categories.size(), matrix.columns);
  if (const Sparse* sparse = std::get_if<Sparse>(&matrix.layout)) {
    expect_size("row starts", size_of(sparse->starts), matrix.rows + 1);
    if (!matrix.categories.empty()) throw UsageError("a matrix of categories must be dense.");
  }
}

}  // namespace

std::size_t Matrix::features() const {
  return categories.empty() ? columns : std::reduce(categories.begin(), categories.end());
}

std::size_t stored_values(const Matrix& matrix) {
  const Sparse* sparse = std::get_if<Sparse>(&matrix.layout);
  return sparse != nullptr ? size_of(sparse->columns) : matrix.rows * matrix.columns;
}

bool reads_as_sparse(const Matrix& matrix) {
  return std::holds_alternative<Sparse>(matrix.layout) || !matrix.categories.empty();
}

std::size_t worthwhile_parts(std::size_t values) {
  // A part takes about as long as starting a thread.
  constexpr std::size_t values_per_part = 1 << 17;
  return std::clamp<std::size_t>(values / values_per_part, 1, 256);
}

void expect_size(std::string_view what, std::size_t size, std::size_t expected) {
  if (size == expected) return;
  throw UsageError(fmt::format("{}: {} are needed, not {}.", what, expected, size));
}

void for_each_block(const Matrix& matrix, std::size_t first, std::size_t last,
                    const std::function<void(const Block&)>& visit) {
  check_shape(matrix);
  BlockReader reader(matrix);
  while (first < last) {
    const Block block = reader.read(first, last);
    visit(block);
    first += block.rows;
  }
}

void for_each_block(const Matrix& matrix, std::size_t parts, std::string_view stage,
                    const Execution& execution,
                    const std::function<void(const Block&, std::size_t)>& visit) {
  parallel_for(execution, stage, parts, [&](std::size_t part, unsigned) {
    for_each_block(matrix, matrix.rows * part / parts, matrix.rows * (part + 1) / parts,
                   [&](const Block& block) { visit(block, part); });
  });
}

}  // namespace bayesift::matrix
