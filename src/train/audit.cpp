#include "bayesift/audit.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/parallel.hpp"
#include "base/strings.hpp"
#include "count/id_watch.hpp"
#include "model/row_checks.hpp"
#include "train/estimate.hpp"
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

/// The rival that beats the class of a row.
struct Doubt {
  Guess suggested;
  /// The log-odds of that class against the row's own.
  float odds;
};

/// The doubts about the rows whose class loses to a rival, by their hashes and classes.
using Doubts = std::map<std::pair<std::uint64_t, std::uint32_t>, Doubt>;

Doubts find_doubts(const TrainingSet& set, const Execution& execution) {
  const SvmPlan svms = plan_svms(set, set.groups.size());
  const Families families =
      list_families(*set.counts.table, set.extent(svms.has_phrases), set.options, execution);
  const Views views = make_views(set, families, svms, KeptRows(), execution);
  const Coefficients mix =
      coefficients_of(fit_mix(set, families, views, execution).mix, views, set.counts.classes);
  Doubts doubts;
  for (const CaseBlock& block :
       list_cases(set, set.groups.size(), Members::all, families, views, execution)) {
    const std::vector<float> odds = rival_odds(block, mix);
    for (const CaseBlock::Case& one : block.cases) {
      const Guess winner = winner_of(one, block, odds);
      for (std::size_t i = one.rivals_begin; i < one.rivals_end; ++i) {
        const float lead = odds[i] - block.rivals[i].log_times;
        if (block.rivals[i].class_index != winner.class_index || lead <= 0) continue;
        doubts[{set.stored(set.groups.rows[one.row]).hash, one.right_class}] = {winner, lead};
      }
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
  validate(schema.vector, options);
  require_trainable(rows, schema, options);
  refuse_ids(rows, options, schema);
  if (rows.size() == 0) throw DataError("there are no labelled rows to audit.");
  RowCounter counter(options, schema, execution, kKeepAll);
  counter.add(rows);
  const TrainingSet set = make_training_set(counter.learned(), options, schema, execution);
  const Doubts doubts = find_doubts(set, execution);

  const std::vector<std::uint64_t> contents = hash_contents(rows, options, execution);
  const std::vector<std::string_view> keys = keys_of(set.counts.classes);
  std::vector<std::pair<std::size_t, Doubt>> doubted;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto any = doubts.lower_bound({contents[row], 0});
    if (any == doubts.end() || any->first.first != contents[row]) continue;
    const auto found =
        doubts.find({contents[row], class_indices(rows.labels[row], keys, options)[0]});
    if (found != doubts.end()) doubted.emplace_back(row, found->second);
  }
  std::ranges::stable_sort(doubted, std::greater(),
                           [](const auto& entry) { return entry.second.odds; });

  std::vector<std::string_view> labels;
  for (const auto& [key, tally] : set.counts.classes) labels.push_back(tally.label());
  Audit result{{}, find_conflicts(rows, contents, options)};
  for (const auto& [row, doubt] : doubted) {
    result.suspects.push_back(
        {row, std::string(labels[doubt.suggested.class_index]), doubt.suggested.probability});
  }
  return result;
}

}  // namespace bayesift
