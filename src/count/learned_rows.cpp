#include "count/learned_rows.hpp"

#include <algorithm>
#include <numeric>

#include "base/parallel.hpp"
#include "count/phrase_counter.hpp"
#include "count/sorted_runs.hpp"

namespace bayesift {
namespace {

/// What counting takes for each token and for each row, in bytes.
constexpr std::size_t kCountingPerToken = 9;
constexpr std::size_t kCountingPerRow = 80;
/// Rows are counted in slices of this many bytes or more, whatever the memory limit.
constexpr std::uint64_t kLeastSlice = 2 << 20;
constexpr std::uint64_t kLargestSlice = 4ULL << 30;

/// The indices of the words that `rows` have.
Buffer<std::uint32_t> words_of(const KeptRows& kept, std::span<const CountedRow> rows) {
  std::vector<std::uint8_t> is_used(kept.words.size());
  for (const CountedRow& row : rows) {
    for (const std::uint32_t word : kept.list.tokens_of(row.row)) is_used[word] = 1;
  }
  Buffer<std::uint32_t> words;
  for (std::uint32_t word = 0; word < is_used.size(); ++word) {
    if (is_used[word] != 0) words.push_back(word);
  }
  return words;
}

CountedRow as_it_came(const KeptRows& kept, std::uint32_t row) {
  return {row, kept.list[row].label, kept.list[row].total_weight()};
}

}  // namespace

Buffer<CountedRow> corrected_rows(const KeptRows& kept) {
  const RowList& list = kept.list;
  Buffer<CountedRow> rows;
  rows.reserve(list.size());
  for (Shard text{}; text.end < list.size();) {
    text = kept.rows_of_text(text.end);
    const StoredRow& last = list[text.end - 1];
    if (list[text.begin].is_correction()) rows.push_back(as_it_came(kept, text.end - 1));
    for (std::size_t row = text.begin; row < text.end && !list[row].is_correction(); ++row) {
      rows.push_back(as_it_came(kept, row));
      if (last.is_correction()) rows.back().label = last.label;
    }
  }
  return rows;
}

Counts KeptRowCounter::count_ordinary(const KeptRows& kept) const {
  Buffer<CountedRow> rows;
  for (std::uint32_t row = 0; row < kept.list.size(); ++row) {
    if (!kept.list[row].is_correction()) rows.push_back(as_it_came(kept, row));
  }
  return count(kept, rows, rows.size() == kept.list.size(), 0);
}

Counts KeptRowCounter::count(const LearnedRows& learned, std::span<const CountedRow> rows,
                             double lone_floor) const {
  const KeptRows& kept = *learned.kept;
  if (!learned.counts) return count(kept, rows, true, lone_floor);
  Buffer<CountedRow> before;
  Buffer<CountedRow> after;
  for (const CountedRow& row : rows) {
    const CountedRow counted = as_it_came(kept, row.row);
    const bool was_counted = !kept.list[row.row].is_correction();
    if (was_counted && row.label == counted.label && row.weight == counted.weight) continue;
    if (was_counted) before.push_back(counted);
    after.push_back(row);
  }
  if (after.empty()) return *learned.counts;
  return merge_counts(std::array{*learned.counts, count(kept, after, false, 0)},
                      std::array{count(kept, before, false, 0)}, longest_phrase(options_),
                      MemoryAllowance(share_of_memory(execution_)), execution_);
}

Counts KeptRowCounter::count(const KeptRows& kept, std::span<const CountedRow> rows,
                             bool has_every_word, double lone_floor) const {
  const std::uint64_t memory = share_of_memory(execution_);
  const auto bytes_of = [&](std::size_t i) {
    return kept.list.tokens_of(rows[i].row).size() * kCountingPerToken + kCountingPerRow;
  };
  const std::vector<Shard> slices =
      cut_shards(rows.size(), std::clamp(memory, kLeastSlice, kLargestSlice), bytes_of);
  SortedRuns runs(longest_phrase(options_), memory);
  if (slices.size() == 1)
    return count_at_once(kept, rows, has_every_word, lone_floor, runs.allowance());
  for (const Shard slice : slices) {
    const auto own = rows.subspan(slice.begin, slice.size());
    runs.add([&] { return count_at_once(kept, own, false, 0, runs.allowance()); }, execution_);
  }
  // The sums of real numbers must not depend on the slices.
  return {tally(kept, rows), runs.merge(execution_).table};
}

Counts KeptRowCounter::count_at_once(const KeptRows& kept, std::span<const CountedRow> rows,
                                     bool has_every_word, double lone_floor,
                                     const MemoryAllowance& allowance) const {
  ClassTallies classes = tally(kept, rows);
  const std::vector<std::string_view> keys = keys_of(classes);
  std::vector<std::vector<std::uint32_t>> classes_of_label(kept.labels.size());

  Buffer<std::uint32_t> words(kept.words.size());
  std::iota(words.begin(), words.end(), 0);
  if (!has_every_word) words = words_of(kept, rows);

  const auto size_of = [&](std::size_t i) { return kept.list.tokens_of(rows[i].row).size() + 1; };
  std::size_t size = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) size += size_of(i);
  std::vector<RowRun> runs;
  for (const Shard part : cut_shards(rows.size(), size / worker_count(execution_) + 1, size_of)) {
    RowRun& run = runs.emplace_back(RowRun{{}, kept.words.size(), words});
    run.rows.reserve(part.size());
    for (const auto [row, label, weight] : rows.subspan(part.begin, part.size())) {
      std::vector<std::uint32_t>& own = classes_of_label[label];
      if (own.empty()) own = class_indices(kept.labels[label], keys, options_);
      require_well_formed(!own.empty());
      run.rows.push_back({kept.list.tokens_of(row), own, weight});
    }
  }
  Buffer<char> room;
  auto table = std::make_shared<const CountTable>(
      count_phrases(runs, has_every_word ? kept.words : words_at(kept.words, words),
                    {classes.size(), options_, allowance, lone_floor}, room, execution_));
  return {std::move(classes), std::move(table)};
}

ClassTallies KeptRowCounter::tally(const KeptRows& kept, std::span<const CountedRow> rows) const {
  std::vector<ClassTally> by_label(kept.labels.size());
  CellReader cells(schema_);
  for (const CountedRow& row : rows) {
    const StoredRow& stored = kept.list[row.row];
    by_label[row.label].add_row(cells.read(kept.list.cells_of(row.row)), stored.weight,
                                stored.copies);
  }
  ClassTallies classes;
  for (std::size_t label = 0; label < by_label.size(); ++label) {
    if (by_label[label].rows == 0) continue;
    add_label({kept.labels[label], std::move(by_label[label])}, options_, classes);
  }
  return classes;
}

}  // namespace bayesift
