#include "count/phrase_counter.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "base/parallel.hpp"
#include "base/radix_sort.hpp"
#include "count/class_sums.hpp"
#include "count/phrase_layout.hpp"
#include "count/row_buffer.hpp"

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

struct RowStates {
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

/// Where one run of rows puts the next occurrence of one of its words.
struct Bin {
  std::uint32_t next;
  WordNumber number;
};

template <class Packed>
void bin_tokens(std::span<const WeightedRow> rows, std::size_t origin, PhraseLayout layout,
                Bin* bins, Packed* packed) {
  constexpr std::size_t kAhead = 12;
  const unsigned top = layout.longest > 1 ? layout.shift(2) - layout.origin_bits : 0;
  const Packed mask = layout.longest > 1 ? ~Packed{0} : 0;
  for (const WeightedRow& row : rows) {
    const std::uint32_t* const tokens = row.tokens.data();
    Packed following = 0;
    for (std::size_t token = row.tokens.size(); token-- > 0;) {
      if (token >= kAhead) __builtin_prefetch(&bins[tokens[token - kAhead]]);
      Bin& word = bins[tokens[token]];
      packed[word.next++] = following << layout.origin_bits | origin;
      following = (following >> layout.word_bits | Packed{word.number} << top) & mask;
    }
    ++origin;
  }
}

template <class Packed>
Occurrences<Packed> bin_occurrences(std::span<const RowRun> runs, std::size_t words,
                                    PhraseLayout layout, Buffer<char>& room,
                                    const Execution& execution) {
  std::vector<std::vector<Bin>> bins_of_run(runs.size());
  parallel_for(execution, "counting", runs.size(), [&](std::size_t task, unsigned) {
    bins_of_run[task].resize(runs[task].vocabulary);
    Bin* const bins = bins_of_run[task].data();
    for (const WeightedRow& row : runs[task].rows) {
      for (const std::uint32_t word : row.tokens) ++bins[word].next;
    }
  });

  Occurrences<Packed> occurrences{{}, Buffer<std::size_t>(words + 1)};
  std::size_t total = 0;
  for (std::size_t word = 0; word < words; ++word) {
    occurrences.starts[word] = total;
    for (std::size_t task = 0; task < runs.size(); ++task) {
      const std::uint32_t own = runs[task].own_number[word];
      if (own == KeyNumbers::kAbsent) continue;
      Bin& bin = bins_of_run[task][own];
      total += std::exchange(bin.next, total);
      bin.number = word + 1;
    }
  }
  occurrences.starts[words] = total;
  if (room.size() < total * sizeof(Packed)) {
    room = Buffer<char>();
    // The next rows may well be a few more.
    room.resize((total + total / 16) * sizeof(Packed));
  }
  occurrences.packed = reinterpret_cast<Packed*>(room.data());

  parallel_for(execution, "counting", runs.size(), [&](std::size_t task, unsigned) {
    std::size_t first_row = 0;
    for (const RowRun& before : runs.first(task)) first_row += before.rows.size();
    bin_tokens(runs[task].rows, first_row, layout, bins_of_run[task].data(), occurrences.packed);
    if (runs[task].spent_tokens != nullptr) *runs[task].spent_tokens = Buffer<std::uint32_t>();
  });
  return occurrences;
}

/// Writes records from the occurrences of their words.
template <class Packed>
class alignas(64) RecordCounter {
 public:
  RecordCounter(const RowStates& rows, const PhraseRules& rules, PhraseLayout layout)
      : rows_(rows.states),
        other_classes_(rows.other_classes),
        layout_(layout),
        row_mask_((std::size_t{1} << layout.origin_bits) - 1),
        word_mask_((std::size_t{1} << layout.word_bits) - 1),
        presence_(counts_presence(rules.options)),
        lone_floor_(rules.lone_floor),
        sums_(rules.classes) {}

  void write(std::span<Packed> occurrences, RecordWriter& writer) {
    if (layout_.longest == 1) return write_feature(0, occurrences, writer);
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
    if (row.weight < lone_floor_) {
      for (; length <= layout_.longest; ++length) {
        writer.skip((occurrence >> layout_.shift(length) & word_mask_) != 0);
      }
    }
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
  double lone_floor_;
  ClassSums sums_;
  Buffer<Packed> spare_;
  std::uint32_t feature_ = 0;
};

template <class Packed>
CountTable count_as(std::span<const RowRun> runs, WordList words, const RowStates& rows,
                    const PhraseRules& rules, PhraseLayout layout, Buffer<char>& room,
                    const Execution& execution) {
  auto occurrences = bin_occurrences<Packed>(runs, words.size(), layout, room, execution);
  const auto shards = cut_shards(words.size(), kTokensPerShard,
                                 [&](std::size_t word) { return occurrences.of(word).size(); });
  std::vector<std::optional<RecordCounter<Packed>>> counters(worker_count(execution));
  const auto write = [&](Shard shard, unsigned worker, RecordWriter& writer) {
    auto& counter = counters[worker];
    if (!counter) counter.emplace(rows, rules, layout);
    for (std::size_t word = shard.begin; word < shard.end; ++word) {
      counter->write(occurrences.of(word), writer);
      writer.end_record();
    }
  };
  return {rules.classes, std::move(words), shards, write, rules.allowance, execution};
}

}  // namespace

CountTable count_phrases(std::span<const RowRun> runs, WordList words, const PhraseRules& rules,
                         Buffer<char>& room, const Execution& execution) {
  RowStates rows;
  std::size_t row_count = 0;
  for (const RowRun& run : runs) row_count += run.rows.size();
  rows.states.reserve(row_count);
  std::size_t tokens = 0;
  for (const RowRun& run : runs) {
    for (const WeightedRow& row : run.rows) {
      tokens += row.tokens.size();
      rows.states.push_back({row.weight, row.classes[0]});
      if (rules.options.multi_label) rows.other_classes.push_back(row.classes.subspan(1));
    }
  }
  if (tokens > kMostTokens) throw DataError("a text has too many words. Cut it into several rows.");
  const PhraseLayout layout(longest_phrase(rules.options), words.size(), rows.states.size());
  const auto count = layout.fits_64_bits() ? count_as<std::uint64_t> : count_as<__uint128_t>;
  return count(runs, std::move(words), rows, rules, layout, room, execution);
}

}  // namespace bayesift
