#pragma once

#include <cstddef>
#include <cstdint>

#include "bayesift/matrix.hpp"

namespace bayesift::matrix {

/// Consecutive rows of a matrix as checked doubles.
struct Block {
  std::size_t first_row;
  std::size_t rows;
  std::size_t features;
  /// Row after row: every feature, or in a sparse block the stored ones.
  const double* values;
  /// A sparse block has the feature of each value, and where each row's values start. In a dense
  /// block both are null.
  const std::uint32_t* feature_of_value;
  const std::size_t* starts;

  bool is_sparse() const { return starts != nullptr; }
};

/// The terms of the scores. `centres` is null for linear ones.
struct Terms {
  std::size_t classes;
  const double* bias;
  const double* weights;
  const double* centres;
};

/// The inner loops, for one instruction set. The unit tests hold their plain twins.
struct Kernels {
  /// Copies `count` values, from `first` on, as doubles.
  void (*widen)(const Values& values, std::size_t first, std::size_t count, double* out);
  /// Copies indices, and tells whether all are below `limit`.
  bool (*narrow)(const Indices& indices, std::size_t first, std::size_t count, std::uint32_t limit,
                 std::uint32_t* out);
  /// Whether every value is finite and, unless that is allowed, not negative.
  bool (*all_valid)(const double* values, std::size_t count, bool allow_negative);
  void (*binarize)(const double* values, std::size_t count, double threshold, double* out);

  /// sums += weight * values
  void (*add_values)(const double* values, std::size_t count, double weight, double* sums);
  /// With d = values - origin: sums += weight * d, and squares += weight * d * d.
  void (*add_deviations)(const double* values, const double* origin, std::size_t count,
                         double weight, double* sums, double* squares);

  void (*score_dense)(const Block& block, const Terms& terms, double* scores);
  void (*score_sparse)(const Block& block, const Terms& terms, double* scores);
  /// The same, for weights that lie feature after feature.
  void (*score_sparse_by_feature)(const Block& block, const Terms& terms, double* scores);
  /// No value may be positive. `out` may be `values`.
  void (*exponentiate)(const double* values, std::size_t count, double* out);
};

/// Returns the kernels of the active instruction set.
const Kernels& kernels();

}  // namespace bayesift::matrix
