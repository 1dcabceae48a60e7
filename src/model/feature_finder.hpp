#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <span>
#include <string_view>
#include <vector>

#include "base/memory.hpp"
#include "model/description.hpp"
#include "model/feature_index.hpp"
#include "text/tokenizer.hpp"

namespace bayesift {

inline constexpr std::size_t kMostGramsOfWord = 31;

/// Appends the keys of the character 4-grams of "<word>". A word of one character has none,
/// nor has one of over 32, which is seldom language.
void append_gram_keys(std::string_view word, Buffer<Key>& keys);

/// Finds a text's features in indexes, for scoring and for tuning alike. One for each thread: what
/// it returns is valid until its next search.
class FeatureFinder {
 public:
  /// `indexes` are those of words, of each length of phrase, and then of grams if there are any.
  FeatureFinder(const Options& options, Contents contents, std::vector<FeatureIndex> indexes);

  /// The matches of words and of each length of phrase, at the positions of their first words. The
  /// missing phrases are listed only if unknown features are scored.
  std::span<const Matches> find(std::span<const Key> words);

  /// How many of those words were missing, repeats included.
  std::size_t unknown_words() const { return unknown_words_; }

  /// The values of the grams of `word`. It leaves the matches of `find` valid.
  std::span<const std::uint32_t> find_grams(std::string_view word);
  /// The values of the grams of all the words at `positions` of the text that `tokenizer` has
  /// scanned.
  std::span<const std::uint32_t> find_grams(const Tokenizer& tokenizer,
                                            std::span<const std::uint32_t> positions);

 private:
  /// The search for words, or for the phrases of one length.
  struct Search {
    Matcher matcher;
    std::vector<std::uint32_t> missing;
  };

  /// Starts to load the buckets of all the phrases.
  [[gnu::always_inline]] inline void prefetch(std::span<const Key> words) const;
  void find_in_window(std::span<const Key> words, std::size_t first);
  std::span<const Key> lengthen(std::span<const Key> prefixes, std::span<const Key> last_words,
                                std::span<const std::uint32_t> missing_parts);

  /// Whether a word or phrase that comes again is found only once.
  bool distinct_;
  bool scores_unknown_;
  /// Whether a phrase is scored only if its shorter parts are.
  bool needs_parts_;
  std::vector<FeatureIndex> indexes_;

  std::vector<Search> searches_;
  std::vector<Matches> matches_;
  boost::unordered_flat_set<Key> missing_keys_;
  std::size_t unknown_words_ = 0;
  Buffer<Key> phrase_keys_;

  Matcher gram_matcher_;
  Buffer<Key> gram_keys_;
};

}  // namespace bayesift
