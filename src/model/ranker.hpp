#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "bayesift/model.hpp"
#include "model/softmax.hpp"

namespace bayesift {

/// Turns a row's scores into a Prediction, which is valid until the next call. One for each thread.
class Ranker {
 public:
  /// Throws UsageError if an option is out of range, or names a label that the model lacks.
  Ranker(const Model& model, const PredictOptions& options);

  /// Leaves `known`, `blank` and `likelihoods` to the caller.
  Prediction rank(std::span<const double> scores) {
    return multi_label_ ? rank_labels(scores) : rank_classes(scores);
  }

  /// For Prediction::likelihoods. It needs PredictOptions::for_summary.
  std::span<const Guess> likelihoods(std::span<const double> scores);

 private:
  Prediction rank_classes(std::span<const double> scores);
  Prediction rank_labels(std::span<const double> odds);
  void choose_by_thresholds(std::span<const double> scores, const Softmax& softmax);
  /// Leaves the best `count` classes in `ranked_`, in order, with scores for probabilities.
  void pick_best(std::span<const double> scores, std::size_t count);

  bool multi_label_;
  std::size_t top_;
  double least_;
  /// Lower log-odds are sure to fall short of `least_` and of every threshold.
  double hopeless_odds_;
  /// By class, and negative for one that has none. Empty if none has one.
  std::vector<double> thresholds_;
  std::vector<double> log_priors_;

  std::vector<Guess> ranked_;
  std::vector<Guess> chosen_;
  std::vector<Guess> likelihoods_;
};

}  // namespace bayesift
