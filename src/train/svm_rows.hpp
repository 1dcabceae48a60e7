#pragma once

#include <span>
#include <vector>

#include "train/families.hpp"
#include "train/svm_solver.hpp"
#include "train/training_set.hpp"

namespace bayesift {

/// The SVM's own numbers for its features.
struct SvmNumbering {
  static constexpr std::uint32_t kUnused = UINT32_MAX;

  /// For each family but grams, the number of the feature with each count vector, or kUnused.
  std::vector<Buffer<std::uint32_t>> numbers;
  std::uint32_t size = 0;
};

struct SvmRows {
  SvmNumbering numbering;
  std::vector<SvmRow> rows;
  /// The rows point into this.
  Buffer<std::uint32_t> features;
};

/// Numbers the SVM's features, and finds those of each row of `set`.
SvmRows list_svm_rows(const TrainingSet& set, const Families& families, const Execution& execution);

}  // namespace bayesift
