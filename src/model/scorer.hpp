#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "model/feature_finder.hpp"
#include "model/model_parts.hpp"
#include "model/side_finder.hpp"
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

  /// The score of each label for the single `row`, valid until the next call: its log-probability
  /// but for a constant or, in a multi-label model, its log-odds.
  std::span<const double> score(const Rows& row, bool with_origins = false);

  /// The share of the last row's words that the model knows.
  double known() const {
    return words_.empty() ? 0 : 1 - static_cast<double>(finder_.unknown_words()) / words_.size();
  }

  /// Whether the model knows a word or a cell of the last row, or else half of its words' grams, as
  /// it would of a misspelt word but not of gibberish.
  bool recognises_row() {
    return is_corrected_ || known() > 0 || has_scored_cell_ ||
           !side_finder_.unlabelled_words().values.empty() || knows_half_of_grams();
  }

 private:
  friend class Explainer;

  /// Leaves the text's weights in `sums_` and `factors_`.
  void add_features();
  /// Adds the words of unlabelled rows to `sums_`, and writes from `terms` on what negation adds.
  Term* add_side_features(Term* terms);
  bool knows_half_of_grams();
  /// If the row has been corrected, adds what makes its label certain to `scores_` and `boosts_`.
  void apply_correction(const Rows& row);

  const ModelParts& model_;
  const Scoring& scoring_;
  std::span<const FamilyWeights> families_;
  const FamilyWeights* side_;
  std::size_t classes_;
  Tokenizer tokenizer_;
  FeatureFinder finder_;
  SideFinder side_finder_;

  // These describe the last row.
  std::span<const Key> words_;
  std::span<const Matches> matches_;
  /// What the weights of its features are multiplied by.
  double scale_ = 1;
  bool has_scored_cell_ = false;
  bool is_corrected_ = false;
  /// The weights of the feature that a corrected row has for itself, by class.
  std::vector<double> boosts_;

  std::vector<FactorSums> factors_;
  std::vector<Term> terms_;
  Buffer<double> sums_;
  Buffer<double> negated_sums_;
  Buffer<double> scores_;
};

}  // namespace bayesift
