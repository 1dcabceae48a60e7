#pragma once

#include <span>
#include <vector>

#include "train/families.hpp"
#include "train/svm_plan.hpp"

namespace bayesift {

/// An SVM's own numbers for its features.
struct SvmNumbering {
  static constexpr std::uint32_t kUnused = UINT32_MAX;

  /// For each family, the number of the feature with each count vector, or kUnused. It is empty for
  /// a family that the SVM does not use.
  std::vector<Buffer<std::uint32_t>> numbers;
  std::uint32_t size = 0;
};

struct SvmRows {
  SvmNumbering numbering;
  std::vector<SvmRow> rows = {};
  /// The rows point into this.
  Buffer<std::uint32_t> features = {};
  /// See SvmData::squares.
  Buffer<float> squares = {};
};

/// The rows of `plan` as their words, and their grams if it has those, valued by their rarity.
SvmRows list_word_rows(const TrainingSet& set, const Families& families, const SvmPlan& plan,
                       const Execution& execution);

/// The rows of `plan` as their words and phrases of several rows, to be valued by their counts.
SvmRows list_phrase_rows(const TrainingSet& set, const Families& families, const SvmPlan& plan,
                         const Execution& execution);

}  // namespace bayesift
