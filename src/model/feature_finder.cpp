#include "model/feature_finder.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "count/row_buffer.hpp"

namespace bayesift {
namespace {

/// A long text is searched this many words at a time, so that the work on them stays in the cache.
constexpr std::size_t kWindow = 2048;
/// A set with more room takes too long to clear for each text.
constexpr std::size_t kMostKeptRoom = 1024;
/// Up to this many words, a text has too few keys of one family to keep the memory busy.
constexpr std::size_t kShortText = 32;
constexpr Key kHopelessKey = 1;
constexpr std::size_t kGramLength = 4;
constexpr std::size_t kMostCharacters = kMostGramsOfWord + kGramLength - 3;
constexpr std::size_t kMostBytes = 4 * kMostCharacters;

/// word_key, for bytes that are followed by 8 more.
Key padded_word_key(const char* bytes, std::size_t size) {
  if (size > sizeof(Key)) return word_key({bytes, size});
  std::uint64_t low = 0;
  std::memcpy(&low, bytes, sizeof low);
  return short_word_key(low & ~std::uint64_t{0} >> (64 - 8 * size), 0, size);
}

}  // namespace

void append_gram_keys(std::string_view word, Buffer<Key>& keys) {
  if (word.size() > kMostBytes) return;
  std::array<char, kMostBytes + 2 + sizeof(Key)> marked{'<'};
  *std::ranges::copy(word, &marked[1]).out = '>';
  std::array<std::uint8_t, kMostBytes + 3> starts{};
  std::size_t characters = 0;
  for (std::size_t byte = 0; byte < word.size() + 2; ++byte) {
    starts[characters] = byte;
    characters += (marked[byte] & 0xC0) != 0x80;
  }
  starts[characters] = word.size() + 2;
  if (characters > kMostCharacters + 2) return;
  for (std::size_t first = 0; first + kGramLength <= characters; ++first) {
    keys.push_back(
        padded_word_key(&marked[starts[first]], starts[first + kGramLength] - starts[first]));
  }
}

FeatureFinder::FeatureFinder(const Options& options, Contents contents,
                             std::vector<FeatureIndex> indexes)
    : distinct_(counts_presence(options) || options.presence_at_predict),
      scores_unknown_(options.unknown != Unknown::ignore),
      needs_parts_(contents == Contents::counts && options.max_features == 0 && !scores_unknown_),
      indexes_(std::move(indexes)),
      searches_(longest_phrase(options)),
      matches_(searches_.size()) {}

std::span<const Matches> FeatureFinder::find(std::span<const Key> words) {
  for (Search& search : searches_) {
    search.matcher.clear();
    if (!distinct_) search.matcher.reserve(words.size());
    search.missing.clear();
  }
  std::ranges::fill(matches_, Matches{});
  if (missing_keys_.bucket_count() > kMostKeptRoom) missing_keys_ = decltype(missing_keys_)();
  if (!missing_keys_.empty()) missing_keys_.clear();
  unknown_words_ = 0;
  if (words.size() <= kShortText) prefetch(words);
  for (std::size_t first = 0; first < words.size(); first += kWindow) find_in_window(words, first);
  return matches_;
}

void FeatureFinder::prefetch(std::span<const Key> words) const {
  for (std::size_t first = 0; first < words.size(); ++first) {
    Key key = words[first];
    for (std::size_t family = 1; family < std::min(searches_.size(), words.size() - first);
         ++family) {
      key = phrase_key(key, words[first + family]);
      __builtin_prefetch(&indexes_[family][home_bucket(key, indexes_[family].size())]);
    }
  }
}

void FeatureFinder::find_in_window(std::span<const Key> words, std::size_t first) {
  std::span<const Key> keys = words.subspan(first, std::min(kWindow, words.size() - first));
  for (std::size_t family = 0;; ++family) {
    auto& [matcher, missing] = searches_[family];
    const Matches matches = matcher.add(indexes_[family], keys, distinct_);
    if (family == 0) unknown_words_ += matches.missing.size();
    if (family == 0 || scores_unknown_) {
      for (const std::uint32_t at : matches.missing) {
        if (!distinct_ || missing_keys_.insert(keys[at]).second) missing.push_back(first + at);
      }
    }
    matches_[family] = {matches.values, matches.positions, missing};

    const std::span<const Key> last_words = words.subspan(first + family + 1);
    if (family + 1 == searches_.size() || last_words.empty()) return;
    keys = lengthen(keys, last_words, matches.missing.first(needs_parts_ * matches.missing.size()));
  }
}

std::span<const Key> FeatureFinder::lengthen(std::span<const Key> prefixes,
                                             std::span<const Key> last_words,
                                             std::span<const std::uint32_t> missing_parts) {
  const std::size_t count = std::min(prefixes.size(), last_words.size());
  Key* const phrases = at_least(phrase_keys_, kWindow + 2) + 1;
  for (std::size_t i = 0; i < count; ++i) phrases[i] = phrase_key(prefixes[i], last_words[i]);
  // One key for all that cannot be there keeps their look-ups in the cache. A spare key at each end
  // takes what falls outside.
  for (const std::ptrdiff_t part : missing_parts) phrases[part - 1] = phrases[part] = kHopelessKey;
  return {phrases, count};
}

std::span<const std::uint32_t> FeatureFinder::find_grams(std::string_view word) {
  gram_keys_.clear();
  append_gram_keys(word, gram_keys_);
  return gram_matcher_.match(indexes_.back(), gram_keys_, false).values;
}

std::span<const std::uint32_t> FeatureFinder::find_grams(const Tokenizer& tokenizer,
                                                         std::span<const std::uint32_t> positions) {
  gram_matcher_.clear();
  std::span<const std::uint32_t> values;
  for (std::size_t i = 0; i < positions.size();) {
    gram_keys_.clear();
    for (; i < positions.size() && gram_keys_.size() < kWindow; ++i) {
      append_gram_keys(tokenizer.word(positions[i]), gram_keys_);
    }
    values = gram_matcher_.add(indexes_.back(), gram_keys_, false).values;
  }
  return values;
}

}  // namespace bayesift
