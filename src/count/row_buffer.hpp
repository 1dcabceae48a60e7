#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "bayesift/options.hpp"
#include "bayesift/rows.hpp"
#include "count/class_tally.hpp"
#include "count/key_numbers.hpp"
#include "count/row_list.hpp"
#include "count/word_counts.hpp"
#include "count/word_list.hpp"
#include "text/tokenizer.hpp"

namespace bayesift {

/// The number of words in the longest phrase that a model with these options counts.
constexpr unsigned longest_phrase(const Options& options) {
  return options.ngrams != 0 ? options.ngrams : tunes_itself(options.kind) ? 3 : 1;
}

/// Whether a feature counts once for each row that has it, rather than once for each occurrence.
constexpr bool counts_presence(const Options& options) {
  return options.presence || tunes_itself(options.kind) || options.kind == Kind::bernoulli;
}

/// Whether a RowBuffer holds its rows, and not just the counts of their words.
constexpr bool holds_rows(const Options& options) {
  return tunes_itself(options.kind) || longest_phrase(options) > 1;
}

/// A buffer's words in order, and its own number for each.
struct SortedWords {
  WordList list = WordList();
  Buffer<std::uint32_t> own_numbers;
};

/// The rows that one thread has taken in, on their way to becoming Counts. Words and label cells
/// are numbered as they come.
///
/// A textbook kind counts single words at once. Otherwise the rows are held as word numbers, and
/// counted later by sorting, which beats a hash table that outgrows the cache.
struct RowBuffer {
  /// It makes room for as many rows as take `bytes` to count.
  explicit RowBuffer(std::size_t bytes) : limit_(bytes) {}

  /// Takes in a row whose text `tokenizer` has just scanned to `keys`.
  void add(const Rows& from, std::size_t row, std::span<const Key> keys, const Tokenizer& tokenizer,
           const Options& options);

  std::string_view spelling(std::uint32_t word) const {
    return spellings.view().substr(spelling_starts[word],
                                   spelling_starts[word + 1] - spelling_starts[word]);
  }

  SortedWords sort_words() const;

  /// Whether counting it would take more than `bytes`.
  bool is_full(const Options& options, std::size_t bytes) const;

  /// Starts afresh, in the same large buffers.
  void restart();

  KeyNumbers words;
  ByteWriter spellings;
  std::vector<std::size_t> spelling_starts = {0};
  std::deque<LabelTally> labels;

  WordCounts word_counts;

  RowList list;
  /// Room for counting the phrases. It and the tokens are freed as early as can be, unless the
  /// buffer will restart.
  Buffer<char> occurrences;
  bool will_restart = false;

 private:
  std::uint32_t number_of_label(std::string_view cell);
  std::span<const std::uint32_t> distinct(std::span<std::uint32_t> numbers);

  std::size_t limit_;
  boost::unordered_flat_map<std::string_view, std::uint32_t> label_by_cell_;
  Buffer<std::uint32_t> scratch_;
  std::vector<std::uint64_t> last_row_of_word_;
  std::uint64_t row_stamp_ = 0;
};

}  // namespace bayesift
