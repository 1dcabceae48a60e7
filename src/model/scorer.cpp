#include "model/scorer.hpp"

#include <algorithm>
#include <utility>

#include "count/row_buffer.hpp"
#include "model/softmax.hpp"
#include "model/vector_weights.hpp"

namespace bayesift {

namespace {

/// Besides bases: the bias, the weight vectors, negated words and unknown features.
constexpr std::size_t kOtherTerms = 4;
/// A corrected text gets its label with at least these log-odds, which are 99.9%.
constexpr double kCorrectedOdds = 6.91;
/// A class that is this far behind adds nothing to a softmax.
constexpr double kHopelessOdds = 50;

}  // namespace

Scorer::Scorer(const ModelParts& model)
    : model_(model),
      scoring_(model.description.scoring),
      families_(model.families()),
      side_(model.side()),
      classes_(model.description.classes.size()),
      tokenizer_(model.description.options.text),
      finder_(model.description.options, model.description.contents, indexes_of(families_)),
      factors_(families_.size()),
      terms_(kOtherTerms + kFactors * families_.size()),
      sums_(sums_width(classes_), 0),
      scores_(classes_) {}

std::span<const double> Scorer::score(const Rows& row, bool with_origins) {
  const Options& options = model_.description.options;
  words_ = tokenizer_.scan(reads_text(options.kind) ? row.texts[0] : "", with_origins);
  matches_ = finder_.find(words_);
  scale_ = tunes_itself(options.kind) ? length_scale(matches_[0]) : 1;
  add_features();

  Term* term = terms_.data();
  *term++ = {1, scoring_.bias.data()};
  *term++ = {scale_, sums_.data()};
  if (side_ != nullptr) term = add_side_features(term);
  for (std::size_t family = 0; family < families_.size(); ++family) {
    term = families_[family].list_bases(factors_[family], scale_, term);
  }
  if (!scoring_.unknown.empty()) {
    std::size_t unknown = 0;
    for (const Matches& matches : matches_) unknown += matches.missing.size();
    *term++ = {static_cast<double>(unknown), scoring_.unknown.data()};
  }
  sum_terms({terms_.data(), term}, scores_);

  has_scored_cell_ = false;
  for (std::size_t column = 0; column < model_.columns.size(); ++column) {
    if (!model_.columns.score(column, row, {}, {sums_.data(), classes_})) continue;
    has_scored_cell_ = true;
    for (std::size_t c = 0; c < classes_; ++c) {
      scores_[c] += scoring_.column_weights[column] * sums_[c];
    }
  }
  if (!row.vectors.empty() &&
      score_vector(scoring_.vector_weights, row.vectors, {sums_.data(), classes_})) {
    has_scored_cell_ = true;
    for (std::size_t c = 0; c < classes_; ++c) scores_[c] += sums_[c];
  }

  if (!scoring_.corrections.empty()) apply_correction(row);

  const std::span labels(scores_.data(), model_.labels.size());
  if (options.multi_label) {
    for (double& label : labels) label -= scores_.back();
  }
  return labels;
}

Term* Scorer::add_side_features(Term* terms) {
  side_finder_.find(side_->index(), words_, matches_[0].missing);
  FactorSums unused{};
  side_->add_vectors(side_finder_.unlabelled_words().values, sums_.data(), unused);
  if (side_finder_.negated_words().values.empty()) return terms;
  negated_sums_.assign(sums_.size(), 0);
  side_->add_vectors(side_finder_.negated_words().values, negated_sums_.data(), unused);
  *terms = {negation_scale(scale_), negated_sums_.data()};
  return terms + 1;
}

void Scorer::apply_correction(const Rows& row) {
  const std::uint64_t hash = content_hash(words_, row);
  const auto found = std::ranges::lower_bound(scoring_.corrections, hash, {}, &Correction::hash);
  is_corrected_ = found != scoring_.corrections.end() && found->hash == hash;
  if (!is_corrected_) return;
  boosts_.assign(classes_, 0);
  if (model_.description.options.multi_label) {
    const double too_low = std::log(model_.description.fit.mix.threshold) - kCorrectedOdds;
    for (std::uint32_t c = 0; c + 1 < classes_; ++c) {
      const double odds = scores_[c] - scores_.back();
      boosts_[c] = std::ranges::binary_search(found->classes, c)
                       ? std::max(kCorrectedOdds - odds, 0.0)
                       : std::min(too_low - odds, 0.0);
    }
  } else if (classes_ > 1) {
    const std::uint32_t own = found->classes[0];
    const double score = std::exchange(scores_[own], std::ranges::min(scores_) - kHopelessOdds);
    const Softmax others = softmax_of(scores_);
    scores_[own] = score;
    boosts_[own] = std::max(others.largest + std::log(others.sum) + kCorrectedOdds - score, 0.0);
  }
  for (std::size_t c = 0; c < classes_; ++c) scores_[c] += boosts_[c];
}

bool Scorer::knows_half_of_grams() {
  if (scoring_.grams == Grams::none) return false;
  Buffer<Key> keys;
  std::size_t grams = 0;
  std::size_t found = 0;
  for (const std::uint32_t position : matches_[0].missing) {
    keys.clear();
    append_gram_keys(tokenizer_.word(position), keys);
    grams += keys.size();
    found += finder_.find_grams(tokenizer_.word(position)).size();
  }
  return found > 0 && 2 * found >= grams;
}

void Scorer::add_features() {
  std::fill_n(sums_.data(), dense_width(classes_), 0);
  std::ranges::fill(factors_, FactorSums{});
  for (std::size_t family = 0; family < matches_.size(); ++family) {
    families_[family].prefetch(matches_[family].values);
  }
  const auto add_grams = [&](std::span<const std::uint32_t> positions) {
    const std::span<const std::uint32_t> grams = finder_.find_grams(tokenizer_, positions);
    families_.back().prefetch(grams);
    families_.back().add_vectors(grams, sums_.data(), factors_.back());
  };
  if (scoring_.grams != Grams::none) add_grams(matches_[0].missing);
  if (scoring_.grams == Grams::apart) add_grams(matches_[0].positions);
  for (std::size_t family = 0; family < matches_.size(); ++family) {
    families_[family].add_vectors(matches_[family].values, sums_.data(), factors_[family]);
  }
}

}  // namespace bayesift
