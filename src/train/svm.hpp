#pragma once

#include <span>
#include <vector>

#include "train/svm_rows.hpp"

namespace bayesift {

/// The NB-weighted SVM of Wang and Manning (2012): each class against the rest, on the words and
/// phrases of several rows. Like a view's, its weights are summed and scaled by length_scale.
struct Svm {
  /// How many families it has weights for.
  std::size_t families() const { return numbering.numbers.size(); }

  /// Of the feature in a `row` of a family. Weights too small to matter are left out.
  std::span<const Cell> weights_of(std::size_t family, std::size_t row) const {
    const std::uint32_t number = numbering.numbers[family][row];
    return number != SvmNumbering::kUnused ? weights[number] : std::span<const Cell>();
  }

  SvmNumbering numbering;
  FeatureRows weights;
  std::vector<double> intercepts;
  /// For each of the first rows, each class's score from an SVM that was trained without the row.
  std::vector<float> held_out_scores;
};

/// Trains on `rows`, in which every counted row must be, and holds out the first `held_out`.
Svm train_svm(std::span<const TuningRow> rows, std::size_t held_out, const Families& families,
              const Description& description, const Execution& execution);

}  // namespace bayesift
