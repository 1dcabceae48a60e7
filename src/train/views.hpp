#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/description.hpp"
#include "train/softmax_fit.hpp"
#include "train/view.hpp"

namespace bayesift {

/// The views of one model, with their scores side by side in the order of the mix's coefficients.
struct Views {
  std::vector<std::unique_ptr<View>> all;
  /// The place of each view's scores among those of all.
  std::vector<Shard> places;
  /// The scores of all the views, and then unused ones up to a whole number of vectors.
  std::vector<View::Score> scores;
  /// The place of the scores that unlabelled rows give, which may be empty.
  Shard unlabelled = {};
};

/// Makes the views that suit `set`. The arguments must outlive them.
Views make_views(const TrainingSet& set, const Families& families, const SvmPlan& svms,
                 const KeptRows& unlabelled, const Execution& execution);

/// Folds the views into one weight for each feature and class. It takes the indexes of `families`.
Weights fold_views(const Views& views, const Coefficients& mix, const TrainingSet& set,
                   Families& families, const Execution& execution);

}  // namespace bayesift
