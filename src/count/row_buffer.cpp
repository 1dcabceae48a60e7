#include "count/row_buffer.hpp"

#include <algorithm>

#include "base/radix_sort.hpp"
#include "count/phrase_layout.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kPrefetchDistance = 32;
constexpr std::size_t kTokensOfSmallBuffer = 1 << 16;
/// The last batch may take a buffer this far past its limit.
constexpr std::size_t kTokensOfBatch = 1 << 18;

/// These sizes hold at the peak of counting. A token is a word's number and an occurrence, which is
/// twice as wide for long phrases; a word is in a hash table, and in several lists.
constexpr std::size_t kBytesPerToken = 12;
constexpr std::size_t kBytesPerTokenOfLongPhrases = 20;
constexpr std::size_t kBytesPerRow = 100;
constexpr std::size_t kBytesPerWord = 144;
constexpr std::size_t kCopiesOfSpelling = 4;

}  // namespace

bool RowBuffer::is_full(const Options& options, std::size_t bytes) const {
  const bool is_narrow =
      PhraseLayout(longest_phrase(options), words.size(), list.size()).fits_64_bits();
  return list.tokens.size() * (is_narrow ? kBytesPerToken : kBytesPerTokenOfLongPhrases) +
             list.size() * kBytesPerRow + 2 * list.cells.size() + words.size() * kBytesPerWord +
             spellings.size() * kCopiesOfSpelling + word_counts.bytes() >
         bytes;
}

void RowBuffer::add(const Rows& from, std::size_t row, std::span<const Key> keys,
                    const Tokenizer& tokenizer, const Options& options) {
  const std::uint32_t label = number_of_label(from.labels[row]);
  const double weight = from.weight(row);
  const bool has_cells = !from.numbers.empty() || !from.categories.empty() || !from.vectors.empty();
  const Rows cells = has_cells ? from.slice(row, 1) : Rows{};
  labels[label].tally.add_row(cells, weight);
  // The words of a row without weight would have no count.
  if (weight == 0) keys = {};

  const auto keep_spelling = [&](std::size_t token) {
    spellings.raw(tokenizer.word(token));
    spelling_starts.push_back(spellings.size());
  };
  if (holds_rows(options)) {
    Buffer<std::uint32_t>& tokens = list.tokens;
    const std::size_t begin = tokens.size();
    // Untouched memory costs nothing, and copying as it grows would.
    if (begin + keys.size() > kTokensOfSmallBuffer) {
      tokens.reserve(limit_ / kBytesPerToken + kTokensOfBatch);
      list.rows.reserve(limit_ / kBytesPerRow);
    }
    tokens.resize(begin + keys.size());
    words.number(keys, tokens.data() + begin, keep_spelling);
    const bool may_be_kept = tunes_itself(options.kind);
    if (may_be_kept) write_cells(cells, list.cells);
    list.rows.push_back({may_be_kept ? content_hash(keys, cells) : 0, tokens.size(),
                         list.cells.size(), weight, 1, label, 0});
  } else {
    const std::span numbers(at_least(scratch_, keys.size()), keys.size());
    words.number(keys, numbers.data(), keep_spelling);
    word_counts.add(counts_presence(options) ? distinct(numbers) : numbers, words.size(), label,
                    weight);
  }
}

SortedWords RowBuffer::sort_words() const {
  // Keys are uniform, so their top bits put nearly all in order, and insertion does the rest.
  constexpr unsigned kTopBits = 24;
  const std::span<const Key> keys = words.keys();
  Buffer<std::uint64_t> packed(keys.size());
  for (std::size_t own = 0; own < keys.size(); ++own)
    packed[own] = keys[own] >> (64 - kTopBits) << 32 | own;
  Buffer<std::uint64_t> spare;
  const std::span order = sort_by_bits(std::span(packed), 32, 32 + kTopBits, spare);

  Buffer<std::uint32_t> numbers(keys.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto own = static_cast<std::uint32_t>(order[i]);
    std::size_t place = i;
    for (; place > 0 && order[place - 1] >> 32 == order[i] >> 32 &&
           keys[numbers[place - 1]] > keys[own];
         --place)
      numbers[place] = numbers[place - 1];
    numbers[place] = own;
  }
  WordList sorted(keys.size(), spellings.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const auto ahead = [&](std::size_t by) {
      return numbers[std::min(i + by, numbers.size() - 1)];
    };
    __builtin_prefetch(&keys[ahead(kPrefetchDistance)]);
    __builtin_prefetch(&spelling_starts[ahead(kPrefetchDistance)]);
    __builtin_prefetch(spelling(ahead(kPrefetchDistance / 2)).data());
    sorted.add(keys[numbers[i]], spelling(numbers[i]));
  }
  return {std::move(sorted), std::move(numbers)};
}

void RowBuffer::restart() {
  RowBuffer next(limit_);
  next.list.tokens.swap(list.tokens);
  next.list.tokens.clear();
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
