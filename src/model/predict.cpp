#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "bayesift/model.hpp"
#include "model/row_checks.hpp"
#include "model/scorer.hpp"

namespace bayesift {
namespace {

/// Turns log-probabilities into the ranked and chosen classes of a Prediction.
class Ranker {
 public:
  Ranker(const Description& model, const PredictOptions& options)
      : multi_label_(model.options.multi_label),
        top_(options.top),
        least_(
            options.min_confidence.value_or(multi_label_ && top_ == 0 ? model.mix.threshold : 0)) {
    if (!(least_ >= 0 && least_ <= 1)) {
      throw UsageError(fmt::format("--min-confidence takes a number from 0 to 1, not {}.", least_));
    }
  }

  Prediction rank(std::span<const double> logs, double known) {
    const auto is_sure = [&](double log) { return std::exp(log) >= least_; };
    const std::size_t wanted =
        multi_label_ && top_ == 0 ? std::ranges::count_if(logs, is_sure) : top_;
    guesses_.resize(logs.size());
    for (std::uint32_t c = 0; c < logs.size(); ++c) guesses_[c] = {c, logs[c]};
    const std::span ranked(guesses_.data(), std::clamp<std::size_t>(wanted, 1, logs.size()));
    std::partial_sort(guesses_.begin(), guesses_.begin() + ranked.size(), guesses_.end(),
                      [](const Guess& a, const Guess& b) {
                        return a.probability != b.probability ? a.probability > b.probability
                                                              : a.class_index < b.class_index;
                      });
    std::size_t sure = 0;
    for (Guess& guess : ranked) {
      guess.probability = std::exp(guess.probability);
      sure += guess.probability >= least_;
    }
    return {ranked, ranked.first(multi_label_ ? sure : std::min<std::size_t>(sure, 1)), known};
  }

 private:
  bool multi_label_;
  std::size_t top_;
  double least_;
  std::vector<Guess> guesses_;
};

/// Calls `work(shard, scorer)` for each of `shards`, in parallel.
template <class Work>
void score_shards(const ModelParts& model, std::size_t shards, const Execution& execution,
                  Work work) {
  parallel_for(execution, "predicting", shards, [&](std::size_t shard, unsigned) {
    model.scorers.use([&](Scorer& scorer) { work(shard, scorer); }, model);
  });
}

}  // namespace

Predictions Model::predict(const Rows& rows, const PredictOptions& options,
                           const Execution& execution) const {
  require_columns(rows, schema());
  const std::vector<Shard> shards = shard_rows(rows);
  std::vector<Predictions> parts(std::max<std::size_t>(shards.size(), 1));
  score_shards(*parts_, shards.size(), execution, [&](std::size_t shard, Scorer& scorer) {
    Ranker ranker(parts_->description, options);
    Predictions part;
    for (std::size_t row = shards[shard].begin; row < shards[shard].end; ++row) {
      const std::span<const double> logs = scorer.log_probabilities(rows.slice(row, 1));
      part.push_back(ranker.rank(logs, scorer.known()));
    }
    parts[shard] = std::move(part);
  });
  for (const Predictions& part : std::span(parts).subspan(1)) {
    for (std::size_t row = 0; row < part.size(); ++row) parts[0].push_back(part[row]);
  }
  return std::move(parts[0]);
}

void Model::log_probabilities(const Rows& rows, std::span<double> out,
                              const Execution& execution) const {
  require_columns(rows, schema());
  if (out.size() != rows.size() * classes().size()) {
    throw UsageError("log_probabilities needs room for one number for each row and class.");
  }
  const std::vector<Shard> shards = shard_rows(rows);
  score_shards(*parts_, shards.size(), execution, [&](std::size_t shard, Scorer& scorer) {
    for (std::size_t row = shards[shard].begin; row < shards[shard].end; ++row) {
      std::ranges::copy(scorer.log_probabilities(rows.slice(row, 1)), &out[row * classes().size()]);
    }
  });
}

Explanation Model::explain(const Rows& rows, std::size_t row) const {
  require_columns(rows, schema());
  if (row >= rows.size()) throw UsageError("There is no such row to explain.");
  Explanation explanation{};
  parts_->scorers.use([&](Scorer& scorer) { explanation = scorer.explain(rows.slice(row, 1)); },
                      *parts_);
  return explanation;
}

}  // namespace bayesift
