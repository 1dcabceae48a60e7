#include "count/phrase_counter.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "base/parallel.hpp"
#include "base/radix_sort.hpp"
#include "count/class_sums.hpp"
#include "count/phrase_layout.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kTokensPerShard = 1 << 15;
/// Places and features are then told apart in 32 bits. Only one huge text can bring more.
constexpr std::size_t kMostTokens = UINT32_MAX / kLongestPhrase;

struct RowState {
  double weight;
  std::uint32_t first_class;
  /// The latest feature that counted the row.
  std::uint32_t last_feature = 0;
};

struct RowList {
  Buffer<RowState> states;
  /// With several labels a row, each row's classes after the first; else empty.
  std::vector<std::span<const std::uint32_t>> other_classes;
};

/// The occurrences of each word, in no order.
template <class Packed>
struct Occurrences {
  Packed* packed;
  Buffer<std::size_t> starts;

  std::span<Packed> of(std::size_t word) {
    return {packed + starts[word], starts[word + 1] - starts[word]};
  }
};

/// Where one buffer puts the next occurrence of one of its words.
struct Bin {
  std::uint32_t next;
  WordNumber number;
};

template <class Packed>
void bin_tokens(const RowBuffer& buffer, std::size_t first_row, PhraseLayout layout, Bin* bins,
                Packed* packed) {
  constexpr std::size_t kAhead = 12;
  const std::uint32_t* tokens = buffer.tokens.data();
  const unsigned top = layout.shift(2) - layout.origin_bits;
  std::size_t begin = 0;
  for (std::size_t row = 0; row < buffer.rows.size(); ++row) {
    const std::size_t end = buffer.rows[row].tokens_end;
    Packed following = 0;
    for (std::size_t token = end; token-- > begin;) {
      if (token >= begin + kAhead) __builtin_prefetch(&bins[tokens[token - kAhead]]);
      Bin& word = bins[tokens[token]];
      packed[word.next++] = following << layout.origin_bits | (first_row + row);
      following = following >> layout.word_bits | Packed{word.number} << top;
    }
    begin = end;
  }
}

template <class Packed>
Occurrences<Packed> bin_occurrences(std::span<const NumberedBuffer> buffers, std::size_t words,
                                    PhraseLayout layout, const Execution& execution) {
  std::vector<std::vector<Bin>> bins_of_buffer(buffers.size());
  parallel_for(execution, "counting", buffers.size(), [&](std::size_t task, unsigned) {
    const RowBuffer& buffer = *buffers[task].buffer;
    bins_of_buffer[task].resize(buffer.words.size());
    Bin* bins = bins_of_buffer[task].data();
    for (const std::uint32_t word : buffer.tokens) ++bins[word].next;
  });

  Occurrences<Packed> occurrences{{}, Buffer<std::size_t>(words + 1)};
  std::size_t total = 0;
  for (std::size_t word = 0; word < words; ++word) {
    occurrences.starts[word] = total;
    for (std::size_t task = 0; task < buffers.size(); ++task) {
      const std::uint32_t own = buffers[task].own_number[word];
      if (own == KeyNumbers::kAbsent) continue;
      Bin& bins = bins_of_buffer[task][own];
      total += std::exchange(bins.next, total);
      bins.number = word + 1;
    }
  }
  occurrences.starts[words] = total;
  for (const NumberedBuffer& other : buffers.subspan(1)) other.buffer->occurrences = Buffer<char>();
  Buffer<char>& room = buffers[0].buffer->occurrences;
  if (room.size() < total * sizeof(Packed)) {
    room = Buffer<char>();
    // The next buffer may well be a little larger.
    room.resize((total + total / 16) * sizeof(Packed));
  }
  occurrences.packed = reinterpret_cast<Packed*>(room.data());

  parallel_for(execution, "counting", buffers.size(), [&](std::size_t task, unsigned) {
    std::size_t first_row = 0;
    for (const NumberedBuffer& before : buffers.first(task))
      first_row += before.buffer->rows.size();
    RowBuffer& buffer = *buffers[task].buffer;
    bin_tokens(buffer, first_row, layout, bins_of_buffer[task].data(), occurrences.packed);
    if (!buffer.will_restart) buffer.tokens = Buffer<std::uint32_t>();
  });
  return occurrences;
}

/// Writes records from the occurrences of their words.
template <class Packed>
class alignas(64) RecordCounter {
 public:
  RecordCounter(const RowList& rows, std::size_t classes, PhraseLayout layout, bool presence)
      : rows_(rows.states),
        other_classes_(rows.other_classes),
        layout_(layout),
        row_mask_((std::size_t{1} << layout.origin_bits) - 1),
        word_mask_((std::size_t{1} << layout.word_bits) - 1),
        presence_(presence),
        sums_(classes) {}

  void write(std::span<Packed> occurrences, RecordWriter& writer) {
    occurrences = sort_by_bits(occurrences, layout_.origin_bits, layout_.shift(1), spare_);
    write_feature(0, occurrences, writer);
    write_phrases(2, occurrences, writer);
  }

 private:
  /// Writes the phrases of `length` words or more among occurrences that share a shorter one.
  void write_phrases(unsigned length, std::span<const Packed> occurrences, RecordWriter& writer) {
    const unsigned shift = layout_.shift(length);
    for (std::size_t begin = 0, end = 0; begin < occurrences.size(); begin = end) {
      const Packed phrase = occurrences[begin] >> shift;
      while (++end < occurrences.size() && occurrences[end] >> shift == phrase) {
      }
      if (end - begin == 1) {
        write_lone_phrases(length, occurrences[begin], writer);
      } else if (const WordNumber word = phrase & word_mask_; word != 0) {
        const std::span<const Packed> group = occurrences.subspan(begin, end - begin);
        write_feature(CellFormat::tag_of(length, word), group, writer);
        if (length < layout_.longest) write_phrases(length + 1, group, writer);
      }
    }
  }

  /// Most phrases occur once, and then so do the longer ones that start with them.
  [[gnu::always_inline]] void write_lone_phrases(unsigned length, Packed occurrence,
                                                 RecordWriter& writer) {
    const RowState& row = rows_[occurrence & row_mask_];
    for (; length <= layout_.longest; ++length) {
      const WordNumber word = occurrence >> layout_.shift(length) & word_mask_;
      if (word == 0) return;
      if (other_classes_.empty()) [[likely]] {
        writer.cell(CellFormat::tag_of(length, word), row.first_class, row.weight);
      } else {
        write_feature(CellFormat::tag_of(length, word), {&occurrence, 1}, writer);
      }
    }
  }

  void write_feature(std::uint64_t tag, std::span<const Packed> occurrences, RecordWriter& writer) {
    const std::uint32_t feature = ++feature_;
    RowState* const rows = rows_.data();
    const std::size_t mask = row_mask_;
    const double* const factors = presence_ ? kOneAndZero : kOnes;
    for (const Packed occurrence : occurrences) {
      RowState& row = rows[occurrence & mask];
      const double weight =
          row.weight * factors[std::exchange(row.last_feature, feature) == feature];
      sums_.add(row.first_class, weight);
      if (other_classes_.empty()) continue;
      for (const std::uint32_t other : other_classes_[occurrence & mask]) sums_.add(other, weight);
    }
    sums_.drain([&](std::uint32_t index, double sum) { writer.cell(tag, index, sum, sum > 0); });
  }

  /// Whether a row comes again is too hard to predict for a branch.
  static constexpr double kOneAndZero[] = {1, 0};
  static constexpr double kOnes[] = {1, 1};

  Buffer<RowState> rows_;
  std::span<const std::span<const std::uint32_t>> other_classes_;
  PhraseLayout layout_;
  std::size_t row_mask_;
  std::size_t word_mask_;
  bool presence_;
  ClassSums sums_;
  Buffer<Packed> spare_;
  std::uint32_t feature_ = 0;
};

template <class Packed>
CountTable count_as(std::span<const NumberedBuffer> buffers, WordList words, const RowList& rows,
                    std::size_t classes, PhraseLayout layout, bool presence,
                    const MemoryAllowance& allowance, const Execution& execution) {
  auto occurrences = bin_occurrences<Packed>(buffers, words.size(), layout, execution);
  const auto shards = cut_shards(words.size(), kTokensPerShard,
                                 [&](std::size_t word) { return occurrences.of(word).size(); });
  std::vector<std::optional<RecordCounter<Packed>>> counters(worker_count(execution));
  const auto write = [&](Shard shard, unsigned worker, RecordWriter& writer) {
    auto& counter = counters[worker];
    if (!counter) counter.emplace(rows, classes, layout, presence);
    for (std::size_t word = shard.begin; word < shard.end; ++word) {
      counter->write(occurrences.of(word), writer);
      writer.end_record();
    }
  };
  return {classes, std::move(words), shards, write, allowance, execution};
}

}  // namespace

CountTable count_phrases(std::span<const NumberedBuffer> buffers, WordList words,
                         std::size_t classes, const Options& options,
                         const MemoryAllowance& allowance, const Execution& execution) {
  RowList rows;
  std::size_t tokens = 0;
  for (const NumberedBuffer& numbered : buffers) {
    tokens += numbered.buffer->tokens.size();
    for (const RowBuffer::Row& row : numbered.buffer->rows) {
      const std::vector<std::uint32_t>& own = numbered.classes_of_label[row.label];
      rows.states.push_back({row.weight, own[0]});
      if (options.multi_label) rows.other_classes.push_back(std::span(own).subspan(1));
    }
  }
  if (tokens > kMostTokens) throw DataError("a text has too many words. Cut it into several rows.");
  const PhraseLayout layout(longest_phrase(options), words.size(), rows.states.size());
  const auto count = layout.fits_64_bits() ? count_as<std::uint64_t> : count_as<__uint128_t>;
  return count(buffers, std::move(words), rows, classes, layout, counts_presence(options),
               allowance, execution);
}

}  // namespace bayesift
