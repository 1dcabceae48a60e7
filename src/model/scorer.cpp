#include "model/scorer.hpp"

#include <algorithm>

#include "count/row_buffer.hpp"

namespace bayesift {

namespace {

/// Besides bases: the bias, the weight vectors, and unknown features.
constexpr std::size_t kOtherTerms = 3;

}  // namespace

Scorer::Scorer(const ModelParts& model)
    : model_(model),
      scoring_(model.description.scoring),
      families_(model.families()),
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

  const std::span labels(scores_.data(), model_.labels.size());
  if (options.multi_label) {
    for (double& label : labels) label -= scores_.back();
  }
  return labels;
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
