#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

#include "base/strings.hpp"
#include "bayesift/evaluate.hpp"
#include "bayesift/trainer.hpp"
#include "count/id_watch.hpp"

namespace bayesift {
namespace {

/// The numbers below `count` that are not among the ascending `taken`.
std::vector<std::size_t> all_but(std::span<const std::size_t> taken, std::size_t count) {
  std::vector<std::size_t> rest;
  for (std::size_t index = 0; index < count; ++index) {
    if (!taken.empty() && taken.front() == index) {
      taken = taken.subspan(1);
    } else {
      rest.push_back(index);
    }
  }
  return rest;
}

/// Returns a hash of each row's text, or 0 for a row without one.
std::vector<std::uint64_t> text_hashes(const Rows& rows) {
  std::vector<std::uint64_t> hashes;
  hashes.reserve(rows.size());
  for (std::string_view text : rows.texts) {
    text = trim(text);
    hashes.push_back(text.empty() ? 0 : XXH3_64bits(text.data(), text.size()));
  }
  return hashes;
}

std::uint64_t count_seen(std::span<const std::uint64_t> hashes,
                         std::span<const std::size_t> trained,
                         std::span<const std::size_t> tested) {
  boost::unordered_flat_set<std::uint64_t> seen(trained.size());
  for (const std::size_t row : trained) seen.insert(hashes[row]);
  seen.erase(0);
  return std::ranges::count_if(tested, [&](std::size_t row) { return seen.contains(hashes[row]); });
}

/// Puts "fold 2 of 5, " before the name of each stage.
Execution for_fold(const Execution& execution, std::size_t round, std::size_t rounds) {
  if (!execution.on_progress || rounds == 1) return execution;
  const auto report = [&execution, round, rounds](const Progress& progress) {
    const std::string stage = fmt::format("fold {} of {}, {}", round + 1, rounds, progress.stage);
    execution.on_progress({stage, progress.done, progress.total});
  };
  Execution renamed = execution;
  renamed.on_progress = report;
  return renamed;
}

}  // namespace

Evaluation evaluate_split(const Dataset& data, const Split& split, const Options& options,
                          const Schema& schema, const EvaluateOptions& evaluate,
                          const Execution& execution) {
  Evaluator evaluator(evaluate);
  refuse_ids(data.rows(), options, schema);
  const auto rounds = test_rows(data.rows(), split, options);
  const std::vector<std::uint64_t> hashes = text_hashes(data.rows());
  std::uint64_t seen = 0;
  for (std::size_t round = 0; round < rounds.size(); ++round) {
    const std::vector<std::size_t>& tested = rounds[round];
    const std::vector<std::size_t> trained = all_but(tested, data.size());
    const Execution fold = for_fold(execution, round, rounds.size());
    const Model model = train(data.select(trained).rows(), options, schema, fold);
    evaluator.add(model, data.select(tested).rows(), fold);
    seen += count_seen(hashes, trained, tested);
  }
  Evaluation evaluation = evaluator.finish();
  evaluation.seen_in_training = seen;
  return evaluation;
}

}  // namespace bayesift
