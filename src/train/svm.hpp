#pragma once

#include <span>
#include <vector>

#include "model/description.hpp"
#include "train/families.hpp"
#include "train/tuning_rows.hpp"

namespace bayesift {

/// The NB-weighted SVM of Wang and Manning (2012): each class against the rest, on the words and
/// phrases of two rows or more. Like a view's, its weights are summed and scaled by length_scale.
struct Svm {
  /// For each family but grams. Weights too small to matter are left out.
  std::vector<FeatureRows> weights;
  std::vector<double> intercepts;
  /// For each of the first rows, each class's score from an SVM that was trained without the row.
  std::vector<float> held_out_scores;
};

/// Trains on `rows`, in which every counted row must be, and holds out the first `held_out`.
Svm train_svm(std::span<const TuningRow> rows, std::size_t held_out, const Families& families,
              const Description& description, const Execution& execution);

}  // namespace bayesift
