#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "model/feature_finder.hpp"
#include "model/model_parts.hpp"
#include "text/tokenizer.hpp"

namespace bayesift {

/// What the kinds that tune themselves multiply a text's sums by, so that long texts are not surer
/// than their evidence warrants.
inline double length_scale(std::size_t distinct_words) {
  return 1 / std::sqrt(distinct_words + 1.0);
}

inline double length_scale(const Matches& words) {
  return length_scale(words.values.size() + words.missing.size());
}

/// Scores rows with a model of any kind. One for each thread: it reuses its buffers.
class Scorer {
 public:
  explicit Scorer(const ModelParts& model);

  /// The log-probability of each label for the single `row`; valid until the next call.
  std::span<const double> log_probabilities(const Rows& row);

  /// The share of the last row's words that the model knows.
  double known() const { return known_; }

  Explanation explain(const Rows& row);

 private:
  /// Features that were found: `length` words from each of `positions`, or if there are none, the
  /// grams of the word at `word`.
  struct Found {
    std::size_t family;
    std::span<const std::uint32_t> values;
    std::span<const std::uint32_t> positions;
    std::uint32_t word = 0;
  };

  /// Calls `on_found(Found)`, and `on_unknown(length, positions)` if unknown features are scored.
  /// Returns what their weights are to be multiplied by.
  template <class OnFound, class OnUnknown>
  double find_features(std::span<const Key> words, OnFound on_found, OnUnknown on_unknown);

  /// Leaves each class's score in `scores_`.
  void score(const Rows& row);
  void explain_text(std::string_view text, std::size_t winner, std::size_t rival,
                    std::vector<Evidence>& evidence);
  void explain_columns(const Rows& row, std::size_t winner, std::size_t rival,
                       std::vector<Evidence>& evidence);

  const ModelParts& model_;
  const Scoring& scoring_;
  std::span<const FamilyWeights> families_;
  std::size_t classes_;
  Tokenizer tokenizer_;
  FeatureFinder finder_;
  std::vector<FactorSums> factors_;
  Buffer<double> sums_;
  Buffer<double> scores_;
  double known_ = 0;
};

}  // namespace bayesift
