#include "count/phrase_counter.hpp"

#include <algorithm>
#include <array>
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

/// The low bits of an occurrence: its row and, below that, a mark. The mark of a row of weight 1
/// and one class is that class plus 1, if there is room, so that the row need not be looked up. Any
/// other row's is 0.
struct Origins {
  struct Row {
    double weight;
    std::uint32_t first_class;
  };

  std::size_t of(std::size_t index, const WeightedRow& row) const {
    const std::size_t mark = row.classes[0] + 1;
    const bool is_plain = row.weight == 1 && row.classes.size() == 1 && mark >> mark_bits == 0;
    return index << mark_bits | (is_plain ? mark : 0);
  }

  Buffer<Row> rows;
  /// With several labels a row, each row's classes after the first; else empty.
  std::vector<std::span<const std::uint32_t>> other_classes;
  unsigned mark_bits = 0;
};

/// The occurrences of each word, in the order of their rows.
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
void bin_tokens(std::span<const WeightedRow> rows, std::size_t index, const Origins& origins,
                PhraseLayout layout, Bin* bins, Packed* packed) {
  constexpr std::size_t kAhead = 24;
  const unsigned top = layout.longest > 1 ? layout.shift(2) - layout.origin_bits : 0;
  const Packed mask = layout.longest > 1 ? ~Packed{0} : 0;
  for (const WeightedRow& row : rows) {
    const std::uint32_t* const tokens = row.tokens.data();
    const std::size_t origin = origins.of(index++, row);
    for (const std::uint32_t word : row.tokens.last(std::min(kAhead, row.tokens.size())))
      __builtin_prefetch(&bins[word]);
    Packed following = 0;
    for (std::size_t token = row.tokens.size(); token-- > 0;) {
      if (token >= kAhead) __builtin_prefetch(&bins[tokens[token - kAhead]]);
      Bin& word = bins[tokens[token]];
      packed[word.next++] = following << layout.origin_bits | origin;
      following = (following >> layout.word_bits | Packed{word.number} << top) & mask;
    }
  }
}

template <class Packed>
Occurrences<Packed> bin_occurrences(std::span<RowRun> runs, std::size_t words,
                                    const Origins& origins, PhraseLayout layout, Buffer<char>& room,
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
    bin_tokens(runs[task].rows, first_row, origins, layout, bins_of_run[task].data(),
               occurrences.packed);
    if (runs[task].spent_tokens != nullptr) *runs[task].spent_tokens = Buffer<std::uint32_t>();
  });
  for (RowRun& run : runs) run.rows = Buffer<WeightedRow>();
  return occurrences;
}

/// Writes records from the occurrences of their words.
template <class Packed>
class alignas(64) RecordCounter {
 public:
  RecordCounter(const Origins& origins, const PhraseRules& rules, PhraseLayout layout)
      : origins_(origins),
        layout_(layout),
        mark_bits_(origins.mark_bits),
        mark_mask_((std::size_t{1} << mark_bits_) - 1),
        origin_mask_((std::size_t{1} << layout.origin_bits) - 1),
        word_mask_((std::size_t{1} << layout.word_bits) - 1),
        counts_repeats_(!counts_presence(rules.options)),
        is_binary_(rules.classes <= 2),
        lone_floor_(rules.lone_floor),
        sums_(rules.classes),
        last_feature_(origins.rows.size(), 0) {}

  void write(std::span<Packed> occurrences, RecordWriter& writer) {
    // A row's occurrences stand together until they are sorted.
    write_feature<true>(0, occurrences, 0, writer);
    if (layout_.longest == 1) return;
    write_phrases(2, sort_by_bits(occurrences, layout_.origin_bits, layout_.shift(1), spare_),
                  writer);
  }

 private:
  /// Writes the phrases of `length` words or more among occurrences that share a shorter one.
  void write_phrases(unsigned length, std::span<const Packed> occurrences, RecordWriter& writer) {
    const unsigned shift = layout_.shift(length);
    const Packed mask = ~Packed{0} << shift;
    for (std::size_t size = 1; !occurrences.empty(); occurrences = occurrences.subspan(size)) {
      const WordNumber word = occurrences[0] >> shift & word_mask_;
      const std::uint64_t tag = CellFormat::tag_of(length, word);
      size = 1;
      if (word == 0) continue;
      if (occurrences.size() == 1 || ((occurrences[0] ^ occurrences[1]) & mask) != 0) {
        write_lone_phrases(length, occurrences[0], writer);
      } else if (length == layout_.longest) {
        // The sort has left a row's occurrences of one whole phrase together.
        size = write_feature<true>(tag, occurrences, mask, writer);
      } else {
        size = write_feature<false>(tag, occurrences, mask, writer);
        write_phrases(length + 1, occurrences.first(size), writer);
      }
    }
  }

  /// Most phrases occur once, and then so do the longer ones that start with them.
  [[gnu::always_inline]] void write_lone_phrases(unsigned length, Packed occurrence,
                                                 RecordWriter& writer) {
    const auto mark = static_cast<std::uint32_t>(occurrence & mark_mask_);
    const Origins::Row row =
        mark != 0 ? Origins::Row{1, mark - 1} : origins_.rows[row_of(occurrence)];
    if (row.weight < lone_floor_) {
      for (; length <= layout_.longest; ++length) {
        writer.skip((occurrence >> layout_.shift(length) & word_mask_) != 0);
      }
    }
    for (; length <= layout_.longest; ++length) {
      const WordNumber word = occurrence >> layout_.shift(length) & word_mask_;
      if (word == 0) return;
      if (origins_.other_classes.empty()) [[likely]] {
        writer.cell(CellFormat::tag_of(length, word), row.first_class, row.weight);
      } else {
        write_feature<true>(CellFormat::tag_of(length, word), {&occurrence, 1}, 0, writer);
      }
    }
  }

  /// Counts the first occurrences, as far as they agree under `mask`, and returns their number.
  /// Whether a row comes again is too hard to predict for a branch.
  template <bool kRowsStandTogether>
  std::size_t write_feature(std::uint64_t tag, std::span<const Packed> occurrences, Packed mask,
                            RecordWriter& writer) {
    const std::uint32_t feature = ++feature_;
    std::uint32_t* const last_feature = last_feature_.data();
    const Packed phrase = occurrences[0] & mask;
    std::size_t last_row = SIZE_MAX;
    // The counts of two classes share a register, which is quicker than sums in memory.
    std::uint64_t both = 0;
    std::size_t size = 0;
    do {
      if (!kRowsStandTogether) {
        constexpr std::size_t kAhead = 32;
        __builtin_prefetch(last_feature +
                           row_of(occurrences[std::min(size + kAhead, occurrences.size() - 1)]));
      }
      const std::size_t mark = occurrences[size] & mark_mask_;
      const std::size_t row = row_of(occurrences[size]);
      const bool is_new = kRowsStandTogether ? std::exchange(last_row, row) != row
                                             : std::exchange(last_feature[row], feature) != feature;
      const std::int64_t times = static_cast<int>(is_new) | static_cast<int>(counts_repeats_);
      if (mark == 0) [[unlikely]] {
        const double weight = origins_.rows[row].weight * static_cast<double>(times);
        sums_.add(origins_.rows[row].first_class, weight);
        if (origins_.other_classes.empty()) continue;
        for (const std::uint32_t other : origins_.other_classes[row]) sums_.add(other, weight);
      } else if (is_binary_) {
        both += times << (mark - 1) * 32;
      } else {
        sums_.add(mark - 1, static_cast<double>(times));
      }
    } while (++size < occurrences.size() && (occurrences[size] & mask) == phrase);
    const std::array<std::uint32_t, 2> halves = std::bit_cast<std::array<std::uint32_t, 2>>(both);
    sums_.drain([&](std::uint32_t index, double sum) {
      sum += halves[index % 2];
      writer.cell(tag, index, sum, sum > 0);
    });
    return size;
  }

  std::size_t row_of(Packed occurrence) const { return (occurrence & origin_mask_) >> mark_bits_; }

  const Origins& origins_;
  const PhraseLayout layout_;
  const std::size_t mark_bits_;
  const std::size_t mark_mask_;
  const std::size_t origin_mask_;
  const std::size_t word_mask_;
  const bool counts_repeats_;
  const bool is_binary_;
  const double lone_floor_;
  ClassSums sums_;
  Buffer<Packed> spare_;
  /// For each row, the latest feature that counted it.
  Buffer<std::uint32_t> last_feature_;
  std::uint32_t feature_ = 0;
};

template <class Packed>
CountTable count_as(std::span<RowRun> runs, WordList words, const Origins& origins,
                    const PhraseRules& rules, PhraseLayout layout, Buffer<char>& room,
                    const Execution& execution) {
  auto occurrences = bin_occurrences<Packed>(runs, words.size(), origins, layout, room, execution);
  const auto shards = cut_shards(words.size(), kTokensPerShard,
                                 [&](std::size_t word) { return occurrences.of(word).size(); });
  std::vector<std::optional<RecordCounter<Packed>>> counters(worker_count(execution));
  const auto write = [&](Shard shard, unsigned worker, RecordWriter& writer) {
    auto& counter = counters[worker];
    if (!counter) counter.emplace(origins, rules, layout);
    for (std::size_t word = shard.begin; word < shard.end; ++word) {
      counter->write(occurrences.of(word), writer);
      writer.end_record();
    }
  };
  return {rules.classes, std::move(words), shards, write, rules.allowance, execution};
}

}  // namespace

CountTable count_phrases(std::span<RowRun> runs, WordList words, const PhraseRules& rules,
                         Buffer<char>& room, const Execution& execution) {
  Origins origins;
  std::size_t rows = 0;
  for (const RowRun& run : runs) rows += run.rows.size();
  origins.rows.reserve(rows);
  std::size_t tokens = 0;
  for (const RowRun& run : runs) {
    for (const WeightedRow& row : run.rows) {
      tokens += row.tokens.size();
      origins.rows.push_back({row.weight, row.classes[0]});
      if (rules.options.multi_label) origins.other_classes.push_back(row.classes.subspan(1));
    }
  }
  if (tokens > kMostTokens) throw DataError("a text has too many words. Cut it into several rows.");
  PhraseLayout layout(longest_phrase(rules.options), words.size(), rows);
  const unsigned spare_bits = (layout.fits_64_bits() ? 64 : 128) - layout.shift(1);
  origins.mark_bits = std::min<unsigned>(std::bit_width(rules.classes), spare_bits);
  layout.origin_bits += origins.mark_bits;
  const auto count = layout.fits_64_bits() ? count_as<std::uint64_t> : count_as<__uint128_t>;
  return count(runs, std::move(words), origins, rules, layout, room, execution);
}

}  // namespace bayesift
