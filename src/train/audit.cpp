#include "bayesift/audit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.hpp"
#include "base/strings.hpp"
#include "count/id_watch.hpp"
#include "model/row_checks.hpp"
#include "train/list_cases.hpp"
#include "train/mix.hpp"
#include "train/row_counter.hpp"

namespace bayesift {
namespace {

std::vector<std::uint64_t> hash_contents(const Rows& rows, const Options& options,
                                         const Execution& execution) {
  std::vector<std::uint64_t> hashes(rows.size());
  const std::vector<Shard> shards = shard_rows(rows);
  parallel_for(execution, "reading", shards.size(), [&](std::size_t task, unsigned) {
    Tokenizer tokenizer(options.text);
    for (std::size_t row = shards[task].begin; row < shards[task].end; ++row) {
      hashes[row] = content_hash(tokenizer.scan(rows.texts[row]), rows.slice(row, 1));
    }
  });
  return hashes;
}

std::vector<std::vector<std::size_t>> find_conflicts(const Rows& rows,
                                                     std::span<const std::uint64_t> contents,
                                                     const Options& options) {
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return contents[row]; });
  const auto class_of = [&](std::size_t row) { return class_key(trim(rows.labels[row]), options); };
  std::vector<std::vector<std::size_t>> conflicts;
  for (auto begin = order.begin(), end = begin; begin != order.end(); begin = end) {
    end = std::find_if(begin, order.end(),
                       [&](auto row) { return contents[row] != contents[*begin]; });
    if (std::any_of(begin + 1, end, [&](auto row) { return class_of(row) != class_of(*begin); })) {
      conflicts.emplace_back(begin, end);
    }
  }
  std::ranges::sort(conflicts);
  return conflicts;
}

struct Doubt {
  /// The log-odds of the suggested class against the given one.
  float odds;
  std::uint32_t suggested;
  double confidence;
};

/// The doubts about the rows whose class loses to a rival, by their hashes.
std::map<std::uint64_t, Doubt> find_doubts(std::span<const CaseBlock> blocks,
                                           std::span<const TuningRow> rows,
                                           const Coefficients& mix) {
  std::map<std::uint64_t, Doubt> doubts;
  for (const CaseBlock& block : blocks) {
    const std::vector<float> odds = rival_odds(block, mix);
    for (const CaseBlock::Case& one : block.cases) {
      Doubt best{0, one.right_class, 0};
      for (std::size_t i = one.rivals_begin; i < one.rivals_end; ++i) {
        const float lead = odds[i] - block.rivals[i].log_times;
        if (lead > best.odds) best = {lead, block.rivals[i].class_index, 0};
      }
      if (best.odds == 0) continue;
      double sum = std::exp(-best.odds);
      for (std::size_t i = one.rivals_begin; i < one.rivals_end; ++i) {
        sum += std::exp(odds[i] - best.odds);
      }
      doubts[rows[one.row].hash] = {best.odds, best.suggested, 1 / sum};
    }
  }
  return doubts;
}

}  // namespace

Audit audit(const Rows& rows, const Options& options, const Schema& schema,
            const Execution& execution) {
  validate(options);
  if (options.kind != Kind::automatic || options.multi_label) {
    throw UsageError("an audit needs --kind auto, and one label a row.");
  }
  require_trainable(rows, schema, options);
  refuse_ids(rows, options, schema);
  RowCounter counter(options, execution, SIZE_MAX);
  counter.add(rows);
  const Counts& counts = counter.counts();
  if (all_rows(counts.classes).weight == 0) throw DataError("there are no labelled rows to audit.");
  TrainingSet set{options, schema, counts, place_rows(counter.sample(), counts.classes, options)};
  set.held_out = rows_to_hold_out(set);
  const Families families = list_families(counts, options, execution);
  const Views views = make_views(set, families, execution);
  std::vector<CaseBlock> blocks = list_cases(set, set.rows.size(), families, views, execution);
  const std::size_t fitted_blocks = (set.held_out + kRowsPerBlock - 1) / kRowsPerBlock;
  const Fit fit = fit_mix(std::span(blocks).first(fitted_blocks), set, views, execution);
  const auto doubts = find_doubts(blocks, set.rows, coefficients_of(fit.mix, counts.classes));

  const std::vector<std::uint64_t> contents = hash_contents(rows, options, execution);
  std::vector<std::pair<std::size_t, Doubt>> doubted;
  RowHasher hasher(options);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto found = doubts.find(hasher(contents[row], rows.labels[row]));
    if (found != doubts.end()) doubted.emplace_back(row, found->second);
  }
  std::ranges::stable_sort(doubted, std::greater(),
                           [](const auto& entry) { return entry.second.odds; });

  std::vector<std::string_view> labels;
  for (const auto& [key, tally] : counts.classes) labels.push_back(tally.label());
  Audit result{{}, find_conflicts(rows, contents, options)};
  for (const auto& [row, doubt] : doubted) {
    result.suspects.push_back({row, std::string(labels[doubt.suggested]), doubt.confidence});
  }
  return result;
}

}  // namespace bayesift
