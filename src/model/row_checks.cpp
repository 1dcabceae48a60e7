#include "model/row_checks.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/strings.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/vectors.hpp"
#include "bayesift/wording.hpp"

namespace bayesift {
namespace {

/// Sums of such weights, and of such numbers squared, stay finite.
constexpr double kLargestWeight = 1e15;
constexpr double kLargestNumber = 1e100;

constexpr std::size_t kShardBytes = 128 << 10;
/// A row costs about as much as this many bytes of text, even without any.
constexpr std::size_t kBytesPerRow = 100;

void require_cells(std::size_t cells, std::size_t each, const Rows& rows, std::string_view what) {
  if (cells == each * rows.size()) return;
  throw DataError(fmt::format("there are {} {} for {} rows. Each row needs {}.", cells, what,
                              rows.size(), each));
}

}  // namespace

void validate(const VectorColumn& column, const Options& options) {
  if (column.size == 0 && column.name.empty()) return;
  if (!tunes_itself(options.kind)) {
    throw UsageError(fmt::format("--kind {} cannot learn from vectors. Use --kind auto or nbsvm.",
                                 name_of(options.kind)));
  }
  if (column.size == 0 || column.size > kMostVectorSize) {
    throw UsageError(fmt::format(
        "the vectors in \"{}\" have {}, and must have from 1 to {}. Choose another encoder.",
        column.name, counted(column.size, "number"), grouped(kMostVectorSize)));
  }
}

void require_columns(const Rows& rows, const Schema& schema) {
  require_cells(rows.numbers.size(), schema.numeric.size(), rows, "numeric cells");
  require_cells(rows.categories.size(), schema.category.size(), rows, "category cells");
  if (schema.vector.size != 0 && rows.size() != 0 && rows.vectors.empty()) {
    throw DataError(need_of_vectors(schema.vector) + ". Give them in Rows::vectors.");
  }
  require_cells(rows.vectors.size(), schema.vector.size, rows, "numbers of vectors");
}

void require_trainable(const Rows& rows, const Schema& schema, const Options& options) {
  require_columns(rows, schema);
  require_cells(rows.labels.size(), 1, rows, "labels");
  require_cells(rows.weights.size(), rows.weights.empty() ? 0 : 1, rows, "weights");
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (!options.multi_label && trim(rows.labels[row]).empty()) {
      throw DataError(
          fmt::format("row {}: the label is empty. Give it one, or leave it out.", row + 1));
    }
    if (const double weight = rows.weight(row); !(weight >= 0 && weight <= kLargestWeight)) {
      throw DataError(fmt::format("row {}: the weight is {}. Give a number from 0 to {:g}.",
                                  row + 1, weight, kLargestWeight));
    }
  }
  for (std::size_t cell = 0; cell < rows.numbers.size(); ++cell) {
    if (std::abs(rows.numbers[cell]) > kLargestNumber) {
      throw DataError(fmt::format(
          "column '{}' holds {}. Scale it to below {:g}, or leave it empty.",
          schema.numeric[cell % schema.numeric.size()], rows.numbers[cell], kLargestNumber));
    }
  }
  for (std::size_t i = 0; i < rows.vectors.size(); ++i) {
    if (std::isfinite(rows.vectors[i])) continue;
    throw DataError(fmt::format("row {}: the vector holds {}. Give it finite numbers.",
                                i / schema.vector.size + 1, rows.vectors[i]));
  }
}

std::vector<Shard> shard_rows(const Rows& rows) {
  const std::size_t each =
      kBytesPerRow + (rows.size() == 0 ? 0 : rows.vectors.size() / rows.size());
  return cut_shards(rows.size(), kShardBytes,
                    [&](std::size_t row) { return rows.texts[row].size() + each; });
}

}  // namespace bayesift
