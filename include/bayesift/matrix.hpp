#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>

#include "bayesift/execution.hpp"

/// The passes over a matrix of numbers that Naive Bayes needs: sums and moments by class to fit,
/// scores to predict. All arithmetic is in doubles, and no result depends on the number of threads.
///
/// A table "by class" has one row of Matrix::features() numbers for each class; scores have one row
/// of classes for each row of the matrix. Spans of other sizes are a UsageError.
namespace bayesift::matrix {

using Values = std::variant<const double*, const float*, const std::int64_t*, const std::int32_t*,
                            const std::uint8_t*>;
using Indices = std::variant<std::span<const std::int32_t>, std::span<const std::int64_t>>;

/// Where the values of a dense matrix lie. Steps are in values, not bytes.
struct Dense {
  std::ptrdiff_t row_step = 0;
  std::ptrdiff_t column_step = 1;
};

/// Compressed sparse rows: row `r` has the values from `starts[r]` up to `starts[r + 1]`.
struct Sparse {
  Indices starts;
  /// One for each value.
  Indices columns;
};

/// A view of a matrix; it owns nothing. It is checked as it is read: a value that is not finite, or
/// not allowed by a field below, is a DataError that names its row and column.
struct Matrix {
  std::size_t rows = 0;
  std::size_t columns = 0;
  Values values;
  std::variant<Dense, Sparse> layout;

  bool allow_negative = true;
  /// Reads a stored value as 1 if it is above this, and as 0 otherwise.
  std::optional<double> binarize = {};
  /// How many categories each column of a dense matrix has. Each category is then a feature, which
  /// is 1 where the whole part of the column's value is its number from 0.
  std::span<const std::int64_t> categories = {};

  std::size_t features() const;
};

/// The class of each row of a matrix.
struct Targets {
  std::size_t classes = 0;
  std::span<const std::int64_t> class_of_row;
  /// Without them every row weighs 1.
  std::span<const double> weights = {};
};

/// Fills the table `sums` with each feature's weighted sum.
void sum_by_class(const Matrix& matrix, const Targets& targets, std::span<double> sums,
                  const Execution& execution = {});

/// Fills two tables with each feature's weighted mean and variance, both 0 for a class that has no
/// weight. The matrix must be dense.
void moments_by_class(const Matrix& matrix, const Targets& targets, std::span<double> means,
                      std::span<double> variances, const Execution& execution = {});

/// A class scores its bias plus the sum of value * weight.
void linear_scores(const Matrix& matrix, std::span<const double> bias,
                   std::span<const double> weights, std::span<double> scores,
                   const Execution& execution = {});

/// The same with the table of weights transposed, which is faster. The matrix must
/// be sparse, or one of categories.
void linear_scores_by_feature(const Matrix& matrix, std::span<const double> bias,
                              std::span<const double> weights, std::span<double> scores,
                              const Execution& execution = {});

/// A class scores its bias plus the sum of (value - centre)^2 * weight. The matrix must be dense.
void quadratic_scores(const Matrix& matrix, std::span<const double> bias,
                      std::span<const double> centres, std::span<const double> weights,
                      std::span<double> scores, const Execution& execution = {});

enum class Scale { linear, logarithmic };

/// Turns each row of logarithmic scores into probabilities, or their logarithms, in place.
void normalize(std::span<double> scores, std::size_t classes, Scale scale,
               const Execution& execution = {});

/// Fills `best` with the class of each row's highest score; of equal ones, the first.
void best_classes(std::span<const double> scores, std::size_t classes, std::span<std::int64_t> best,
                  const Execution& execution = {});

}  // namespace bayesift::matrix
