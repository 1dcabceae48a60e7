#pragma once

#include <cstddef>
#include <vector>

#include "train/svm_solver.hpp"
#include "train/training_set.hpp"

namespace bayesift {

/// Which SVMs a model gets, and on what.
struct SvmPlan {
  /// How many of the grouped rows, from the first, the SVMs learn from. With none there is no SVM.
  std::size_t rows = 0;
  /// The problems of all those rows, by ascending class, and then those that hold out each fold.
  std::vector<SvmProblem> problems = {};
  /// Whether the SVM of words has their grams too, and whether there is an SVM of phrases.
  bool has_grams = false;
  bool has_phrases = false;
};

/// As much as the kind's budget of work allows, with scores for the first `held_out` groups.
SvmPlan plan_svms(const TrainingSet& set, std::size_t held_out);

}  // namespace bayesift
