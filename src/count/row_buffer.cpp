#include "count/row_buffer.hpp"

#include <algorithm>

#include "count/phrase_layout.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kTokensOfSmallBuffer = 1 << 16;
/// The last batch may take a buffer this far past its limit.
constexpr std::size_t kTokensOfBatch = 1 << 18;

/// These sizes hold at the peak of counting. A token is a word's number and an occurrence, which is
/// twice as wide for long phrases; a word is in a hash table, and in several lists.
constexpr std::size_t kBytesPerToken = 12;
constexpr std::size_t kBytesPerTokenOfLongPhrases = 20;
constexpr std::size_t kBytesPerRow = 80;
constexpr std::size_t kBytesPerWord = 144;
constexpr std::size_t kCopiesOfSpelling = 4;

}  // namespace

bool RowBuffer::is_full(const Options& options) const {
  const bool is_narrow =
      PhraseLayout(longest_phrase(options), words.size(), rows.size()).fits_64_bits();
  return tokens.size() * (is_narrow ? kBytesPerToken : kBytesPerTokenOfLongPhrases) +
             rows.size() * kBytesPerRow + words.size() * kBytesPerWord +
             spellings.size() * kCopiesOfSpelling + word_counts.bytes() >
         limit_;
}

void RowBuffer::add(const Rows& from, std::size_t row, std::span<const Key> keys,
                    const Tokenizer& tokenizer, const Options& options) {
  const std::uint32_t label = number_of_label(from.labels[row]);
  const double weight = from.weight(row);
  labels[label].tally.add_row(from, row);
  if (weight == 0 || keys.empty()) return;

  const auto keep_spelling = [&](std::size_t token) {
    spellings.raw(tokenizer.word(token));
    spelling_starts.push_back(spellings.size());
  };
  if (longest_phrase(options) > 1) {
    const std::size_t begin = tokens.size();
    // Untouched memory costs nothing, and copying as it grows would.
    if (begin + keys.size() > kTokensOfSmallBuffer)
      tokens.reserve(limit_ / kBytesPerToken + kTokensOfBatch);
    tokens.resize(begin + keys.size());
    words.number(keys, &tokens[begin], keep_spelling);
    rows.push_back({tokens.size(), label, weight});
  } else {
    const std::span numbers(at_least(scratch_, keys.size()), keys.size());
    words.number(keys, numbers.data(), keep_spelling);
    word_counts.add(counts_presence(options) ? distinct(numbers) : numbers, words.size(), label,
                    weight);
  }
}

void RowBuffer::restart() {
  RowBuffer next(limit_);
  next.tokens.swap(tokens);
  next.tokens.clear();
  next.occurrences.swap(occurrences);
  *this = std::move(next);
}

std::uint32_t RowBuffer::number_of_label(std::string_view cell) {
  if (const auto found = label_by_cell_.find(cell); found != label_by_cell_.end())
    return found->second;
  labels.push_back({std::string(cell), {}});
  return label_by_cell_[labels.back().cell] = labels.size() - 1;
}

std::span<const std::uint32_t> RowBuffer::distinct(std::span<std::uint32_t> numbers) {
  last_row_of_word_.resize(words.size());
  const std::uint64_t stamp = ++row_stamp_;
  std::size_t size = 0;
  for (const std::uint32_t word : numbers) {
    numbers[size] = word;
    size += std::exchange(last_row_of_word_[word], stamp) != stamp;
  }
  return numbers.first(size);
}

}  // namespace bayesift
