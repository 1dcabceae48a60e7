#include "model/feature_finder.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "count/intake.hpp"

namespace bayesift {
namespace {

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

FeatureFinder::FeatureFinder(const Options& options, Contents contents)
    : distinct_(counts_presence(options) || options.presence_at_predict),
      needs_parts_(contents == Contents::counts && options.max_features == 0 &&
                   options.unknown == Unknown::ignore) {}

Matches FeatureFinder::find_phrases(FeatureIndex index, std::span<const Key> words,
                                    unsigned length) {
  if (words.size() < length) return {};
  if (length == 1) {
    searched_ = words;
  } else {
    const std::size_t count = words.size() - length + 1;
    Key* phrases = at_least(phrase_keys_, count);
    const Key* prefixes = searched_.data();
    for (std::size_t i = 0; i < count; ++i)
      phrases[i] = phrase_key(prefixes[i], words[i + length - 1]);
    searched_ = {phrases, count};
    // One key for all that cannot be there keeps their look-ups in the cache.
    for (const std::size_t part : needs_parts_ ? missing_ : missing_.first(0)) {
      phrases[std::min(part, count - 1)] = phrases[std::max<std::size_t>(part, 1) - 1] =
          kHopelessKey;
    }
  }
  const Matches matches = phrase_matcher_.match(index, searched_, distinct_);
  missing_ = matches.missing;
  return matches;
}

std::span<const std::uint32_t> FeatureFinder::without_repeats(
    std::span<std::uint32_t> missing) const {
  if (!distinct_ || missing.size() < 2) return missing;
  std::ranges::sort(missing, {}, [&](std::uint32_t at) { return std::pair(searched_[at], at); });
  const auto is_same = [&](auto one, auto other) { return searched_[one] == searched_[other]; };
  return {missing.begin(), std::unique(missing.begin(), missing.end(), is_same)};
}

std::span<const std::uint32_t> FeatureFinder::find_grams(FeatureIndex index,
                                                         std::string_view word) {
  gram_keys_.clear();
  append_gram_keys(word, gram_keys_);
  return gram_matcher_.match(index, gram_keys_, false).values;
}

}  // namespace bayesift
