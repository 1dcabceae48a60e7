#pragma once

#include <span>
#include <vector>

#include "text/tokenizer.hpp"
#include "train/views.hpp"

namespace bayesift {

/// Scores training rows by every view, as a model trained without the row and its copies would. One
/// for each thread.
class HeldOutScorer {
 public:
  /// The arguments must outlive the scorer.
  HeldOutScorer(const TrainingSet& set, const Families& families, const Views& views);

  /// The scores of the row at `index`, class after class, valid until the next call. There are none
  /// if the row's class has no other rows.
  std::span<const float> score(std::size_t index);

 private:
  bool could_be_counted(const TuningRow& row, std::span<const Matches> matches) const;

  const TrainingSet& set_;
  const Families& families_;
  const Views& views_;
  std::vector<View::Scorer> scorers_;
  std::vector<double> class_weights_;
  Tokenizer tokenizer_;
  FeatureFinder finder_;
  std::vector<float> scores_;
};

}  // namespace bayesift
