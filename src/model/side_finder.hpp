#pragma once

#include <span>
#include <vector>

#include "model/feature_index.hpp"
#include "text/negation.hpp"

namespace bayesift {

/// What the weights of negated words are multiplied by, given the length_scale of their text. It
/// falls faster than that, as a negation is the point of a short text and an aside in a long one.
double negation_scale(double length_scale);

/// Finds a text's features in the side family, which holds those that have no counts of their own:
/// negated words, and words that only unlabelled rows had. One for each thread.
class SideFinder {
 public:
  /// `unknown` are the positions of the `words` that are not in the family of words.
  void find(FeatureIndex side, std::span<const Key> words, std::span<const std::uint32_t> unknown);

  // These describe the last search.

  /// All its negated tokens, found or not.
  std::span<const Negated> negations() const { return negations_; }
  /// The positions of these index `negations` and `unknown`.
  const Matches& negated_words() const { return negated_words_; }
  const Matches& unlabelled_words() const { return unlabelled_words_; }

 private:
  std::vector<Negated> negations_;
  Buffer<Key> keys_;
  Matcher negated_matcher_;
  Matcher unlabelled_matcher_;
  Matches negated_words_;
  Matches unlabelled_words_;
};

}  // namespace bayesift
