#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/memory.hpp"
#include "model/description.hpp"
#include "model/feature_index.hpp"

namespace bayesift {

inline constexpr std::size_t kMostGramsOfWord = 31;

/// Appends the keys of the character 4-grams of "<word>". A word of one character has none,
/// nor has one of over 32, which is seldom language.
void append_gram_keys(std::string_view word, Buffer<Key>& keys);

/// Finds a text's features in indexes, for scoring and for tuning alike. One for each thread: what
/// it returns is valid until its next search.
class FeatureFinder {
 public:
  FeatureFinder(const Options& options, Contents contents);

  /// Finds the phrases of `length` words. For each text, `length` must go 1, 2, 3 and so on.
  /// Positions are those of the first word.
  Matches find_phrases(FeatureIndex index, std::span<const Key> words, unsigned length);

  /// Drops the repeats from the `missing` of the latest find_phrases, if features are distinct.
  std::span<const std::uint32_t> without_repeats(std::span<std::uint32_t> missing) const;

  /// The values of the grams of `word`. It leaves the matches of find_phrases valid.
  std::span<const std::uint32_t> find_grams(FeatureIndex index, std::string_view word);

 private:
  /// Whether a word or phrase that comes again is found only once.
  bool distinct_;
  /// Whether a phrase is scored only if its shorter parts are.
  bool needs_parts_;
  Matcher phrase_matcher_;
  Matcher gram_matcher_;
  std::span<const Key> searched_;
  std::span<const std::uint32_t> missing_;
  Buffer<Key> phrase_keys_;
  Buffer<Key> gram_keys_;
};

}  // namespace bayesift
