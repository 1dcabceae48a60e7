#include "train/row_changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "count/sorted_runs.hpp"
#include "train/row_counter.hpp"

namespace bayesift {
namespace {

/// Tells whether label cells name the same classes, however they are written.
class LabelSets {
 public:
  LabelSets(const KeptRows& rows, const Options& options)
      : rows_(rows), hashes_(hash_label_sets(rows, options)) {}

  /// Equal for rows with the same classes.
  Key of(std::size_t row) const { return hashes_[rows_.list[row].label]; }

 private:
  const KeptRows& rows_;
  std::vector<Key> hashes_;
};

/// The rows of one text in `kept` that are ordinary.
Shard ordinary_part(const KeptRows& kept, Shard text) {
  while (text.size() != 0 && kept.list[text.end - 1].is_correction()) --text.end;
  return text;
}

std::uint64_t copies_in(const KeptRows& kept, Shard rows) {
  std::uint64_t copies = 0;
  for (std::size_t row = rows.begin; row < rows.end; ++row) copies += kept.list[row].copies;
  return copies;
}

/// The rows of a `text` of the corrections, those with a label that it was learned with first.
std::vector<std::pair<bool, std::uint32_t>> order_by_novelty(const KeptRows& kept,
                                                             const LabelSets& kept_labels,
                                                             const KeptRows& corrections,
                                                             const LabelSets& labels, Shard text) {
  const Shard learned = ordinary_part(kept, kept.find(corrections.list[text.begin].hash));
  std::vector<std::pair<bool, std::uint32_t>> rows;
  for (std::size_t row = text.begin; row < text.end; ++row) {
    bool is_new = true;
    for (std::size_t old = learned.begin; old < learned.end; ++old) {
      is_new &= kept_labels.of(old) != labels.of(row);
    }
    rows.emplace_back(is_new, row);
  }
  std::ranges::sort(rows);
  return rows;
}

/// Finds the kept rows that forgotten rows stand for.
class Forgetting {
 public:
  Forgetting(const KeptRows& kept, const KeptRows& forgotten, const Options& options)
      : kept_(kept),
        forgotten_(forgotten),
        kept_labels_(kept, options),
        labels_(forgotten, options),
        sources{RowSource(kept), RowSource(forgotten)},
        left(every_row(std::span(sources).first(1))) {}

  /// Takes out the corrections that `row` names, and tells whether it names any.
  bool undo(std::uint32_t row, Shard text) {
    bool names_one = false;
    for (std::size_t old = ordinary_part(kept_, text).end; old < text.end; ++old) {
      if (kept_labels_.of(old) != labels_.of(row)) continue;
      left[old].copies = 0;
      names_one = true;
    }
    return names_one;
  }

  /// Takes out the copies of `row`, and returns how many of them are not kept. Rows that were
  /// learned with another vector or spelling of the label stand in for it, and so do those with any
  /// weight if it comes without one.
  std::uint64_t remove(std::uint32_t row, Shard text) {
    const StoredRow& wanted = forgotten_.list[row];
    std::uint64_t copies = wanted.copies;
    const Shard ordinary = ordinary_part(kept_, text);
    for (unsigned differences = 0; differences <= (wanted.weight == 1 ? 7 : 3); ++differences) {
      for (std::uint32_t old = ordinary.begin; old < ordinary.end && copies != 0; ++old) {
        const StoredRow& own = kept_.list[old];
        const unsigned found = (kept_.list.cells_of(old) != forgotten_.list.cells_of(row)) +
                               2 * (kept_.labels[own.label] != forgotten_.labels[wanted.label]) +
                               4 * (own.weight != wanted.weight);
        if (found != differences || kept_labels_.of(old) != labels_.of(row)) continue;
        const std::uint64_t taken = std::min(copies, left[old].copies);
        left[old].copies -= taken;
        copies -= taken;
        removed.push_back({0, old, taken, 0});
      }
    }
    removed.push_back({1, row, copies, 0});
    return copies;
  }

 private:
  const KeptRows& kept_;
  const KeptRows& forgotten_;
  const LabelSets kept_labels_;
  const LabelSets labels_;

 public:
  std::array<RowSource, 2> sources;
  /// The kept rows that stay, in their order, and the ordinary rows that go.
  Buffer<RowChoice> left;
  Buffer<RowChoice> removed;
};

}  // namespace

LearnedRows RowEditor::forget(const LearnedRows& learned, const LearnedRows& forgotten) {
  changes_.forgotten = forgotten.rows();
  if (learned.counts && forgotten.counts) {
    return {.counts = subtract(*learned.counts, *forgotten.counts)};
  }
  const KeptRows& kept = *learned.kept;
  const KeptRows& rows = *forgotten.kept;
  Forgetting forgetting(kept, rows, options_);
  for (std::uint32_t row = 0; row < rows.list.size(); ++row) {
    const Shard text = kept.find(rows.list[row].hash);
    if (forgetting.undo(row, text)) {
      changes_.forgotten -= rows.list[row].copies;
      ++changes_.undone;
      changes_.undone_but_learned += ordinary_part(kept, text).size() != 0;
    } else if (forgetting.remove(row, text) != 0 && !learned.counts) {
      throw DataError(
          fmt::format("nothing was forgotten: the model has {} {} with the label '{}'. Give the "
                      "rows, labels and weights as they were trained.",
                      text.size() == 0 ? "never learned" : "no more rows of", rows.quote(row),
                      rows.labels[rows.list[row].label]));
    }
  }
  KeptRows left = gather_rows(forgetting.sources, forgetting.left, kKeepAll, execution_);
  std::optional<Counts> counts;
  if (learned.counts) {
    forgetting.sources[0].highest_hash = UINT64_MAX;
    const KeptRows removed =
        gather_rows(forgetting.sources, forgetting.removed, kKeepAll, execution_);
    counts = subtract(*learned.counts,
                      KeptRowCounter(options_, schema_, execution_).count_ordinary(removed));
    if (all_rows(counts->classes).rows == left.ordinary_rows()) {
      counts.reset();
      left.highest_hash = UINT64_MAX;
    }
  }
  return {std::make_shared<const KeptRows>(std::move(left)), std::move(counts)};
}

void RowEditor::require_unambiguous(const KeptRows& kept, const KeptRows& corrections) const {
  const LabelSets kept_labels(kept, options_);
  const LabelSets labels(corrections, options_);
  for (Shard text{}; text.end < corrections.list.size();) {
    text = corrections.rows_of_text(text.end);
    const auto rows = order_by_novelty(kept, kept_labels, corrections, labels, text);
    const auto [last_is_new, last] = rows.back();
    if (corrections.list.tokens_of(last).empty() && corrections.list.cells_of(last).empty()) {
      throw DataError(fmt::format(
          "nothing was corrected: a row with the label '{}' has no words. Fill in its text, or "
          "delete the row.",
          corrections.labels[corrections.list[last].label]));
    }
    for (const auto& [is_new, row] : rows) {
      if (is_new != last_is_new || labels.of(row) == labels.of(last)) continue;
      throw DataError(fmt::format(
          "nothing was corrected: {} is given both '{}' and '{}'. Keep the row that is right.",
          corrections.quote(row), corrections.labels[corrections.list[row].label],
          corrections.labels[corrections.list[last].label]));
    }
  }
}

LearnedRows RowEditor::correct(const LearnedRows& learned, const KeptRows& corrections) {
  const KeptRows& kept = *learned.kept;
  const LabelSets kept_labels(kept, options_);
  const LabelSets labels(corrections, options_);
  const std::array sources{RowSource(kept), RowSource(corrections)};
  Buffer<RowChoice> chosen = every_row(std::span(sources).first(1));
  for (Shard text{}; text.end < corrections.list.size();) {
    text = corrections.rows_of_text(text.end);
    const Shard old = kept.find(corrections.list[text.begin].hash);
    const Shard ordinary = ordinary_part(kept, old);
    const auto rows = order_by_novelty(kept, kept_labels, corrections, labels, text);
    const Key wanted = labels.of(rows.back().second);
    ++changes_.corrected;
    std::uint32_t revision = old.size() == 0 ? 0 : kept.list[old.end - 1].revision;
    if (revision != 0 && kept_labels.of(old.end - 1) == wanted && rows.size() == 1) continue;

    for (std::size_t row = ordinary.begin; row < ordinary.end; ++row) {
      const Key present = kept_labels.of(revision != 0 ? old.end - 1 : row);
      changes_.relabelled += present != wanted ? kept.list[row].copies : 0;
    }
    for (const auto& [is_new, row] : rows) {
      for (std::size_t earlier = ordinary.end; earlier < old.end; ++earlier) {
        if (kept_labels.of(earlier) == labels.of(row)) chosen[earlier].copies = 0;
      }
      chosen.push_back({1, row, 1, ++revision});
    }
  }
  return {std::make_shared<const KeptRows>(gather_rows(sources, chosen, kKeepAll, execution_)),
          learned.counts};
}

Counts RowEditor::subtract(const Counts& counts, const Counts& removed) const {
  return merge_counts({&counts, 1}, {&removed, 1}, longest_phrase(options_),
                      MemoryAllowance(share_of_memory(execution_)), execution_);
}

std::uint64_t count_repeats(const KeptRows& before, const KeptRows& after) {
  std::uint64_t repeats = 0;
  Shard old{};
  for (Shard text{}; text.end < after.list.size();) {
    text = after.rows_of_text(text.end);
    const std::uint64_t hash = after.list[text.begin].hash;
    while (old.end < before.list.size() && before.list[old.end].hash <= hash) {
      old = before.rows_of_text(old.end);
    }
    if (old.size() == 0 || before.list[old.begin].hash != hash) continue;
    repeats += copies_in(after, ordinary_part(after, text)) -
               copies_in(before, ordinary_part(before, old));
  }
  return repeats;
}

}  // namespace bayesift
