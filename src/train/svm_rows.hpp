#pragma once

#include <span>
#include <vector>

#include "model/description.hpp"
#include "train/families.hpp"
#include "train/svm_solver.hpp"
#include "train/tuning_rows.hpp"

namespace bayesift {

/// The SVM's own numbers for its features.
struct SvmNumbering {
  static constexpr std::uint32_t kUnused = UINT32_MAX;

  /// For each family but grams, the number of the feature in each row of counts, or kUnused.
  std::vector<Buffer<std::uint32_t>> numbers;
  std::uint32_t size = 0;
};

struct SvmRows {
  SvmNumbering numbering;
  std::vector<SvmRow> rows;
  /// What they point into.
  Buffer<std::uint32_t> features;
};

/// Numbers the SVM's features, and finds those of each of `rows`.
SvmRows list_svm_rows(std::span<const TuningRow> rows, const Families& families,
                      const Description& description, const Execution& execution);

}  // namespace bayesift
