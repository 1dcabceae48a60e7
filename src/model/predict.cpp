#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "bayesift/model.hpp"
#include "model/row_checks.hpp"
#include "model/scorer.hpp"
#include "model/softmax.hpp"

namespace bayesift {
namespace {

/// Turns scores into the ranked and chosen classes of a Prediction.
class Ranker {
 public:
  Ranker(const Description& model, const PredictOptions& options)
      : multi_label_(model.options.multi_label),
        top_(options.top),
        least_(
            options.min_confidence.value_or(multi_label_ && top_ == 0 ? model.mix.threshold : 0)),
        hopeless_odds_(std::log(least_ / 2)) {
    if (!(least_ >= 0 && least_ <= 1)) {
      throw UsageError(fmt::format("--min-confidence takes a number from 0 to 1, not {}.", least_));
    }
  }

  Prediction rank(std::span<const double> scores, double known) {
    const std::size_t chosen = multi_label_ ? rank_labels(scores) : rank_classes(scores);
    return {guesses_, std::span(guesses_).first(chosen), known};
  }

 private:
  // Each of these two fills in `guesses_`, and returns how many are chosen.

  std::size_t rank_classes(std::span<const double> scores) {
    const Softmax softmax = softmax_of(scores);
    if (top_ <= 1) {
      guesses_.assign(1, {softmax.winner, softmax.largest});
    } else {
      pick_best(scores, top_);
    }
    for (Guess& guess : guesses_) guess.probability = softmax.probability(guess.probability);
    return guesses_[0].probability >= least_;
  }

  std::size_t rank_labels(std::span<const double> odds) {
    const auto is_sure = [&](double one) {
      return one >= hopeless_odds_ && sigmoid(one) >= least_;
    };
    pick_best(odds,
              top_ != 0 ? top_ : std::max<std::size_t>(std::ranges::count_if(odds, is_sure), 1));
    std::size_t sure = 0;
    for (Guess& guess : guesses_) {
      guess.probability = sigmoid(guess.probability);
      sure += guess.probability >= least_;
    }
    return sure;
  }

  /// Leaves the best `count` classes in `guesses_`, in order, with scores for probabilities.
  void pick_best(std::span<const double> scores, std::size_t count) {
    const auto is_better = [](const Guess& a, const Guess& b) {
      return a.probability != b.probability ? a.probability > b.probability
                                            : a.class_index < b.class_index;
    };
    guesses_.resize(std::min(count, scores.size()));
    for (std::uint32_t c = 0; c < guesses_.size(); ++c) guesses_[c] = {c, scores[c]};
    std::ranges::make_heap(guesses_, is_better);
    for (std::uint32_t c = guesses_.size(); c < scores.size(); ++c) {
      if (scores[c] <= guesses_.front().probability) continue;
      std::ranges::pop_heap(guesses_, is_better);
      guesses_.back() = {c, scores[c]};
      std::ranges::push_heap(guesses_, is_better);
    }
    std::ranges::sort_heap(guesses_, is_better);
  }

  bool multi_label_;
  std::size_t top_;
  double least_;
  /// Lower log-odds are sure to fall short of `least_`.
  double hopeless_odds_;
  std::vector<Guess> guesses_;
};

void write_logs(std::span<const double> scores, bool multi_label, double* logs) {
  if (multi_label) {
    std::ranges::transform(scores, logs, log_sigmoid);
    return;
  }
  const Softmax softmax = softmax_of(scores);
  const double log_sum = std::log(softmax.sum);
  for (const double score : scores) *logs++ = score - softmax.largest - log_sum;
}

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
      const std::span<const double> scores = scorer.score(rows.slice(row, 1));
      part.push_back(ranker.rank(scores, scorer.known()));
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
      write_logs(scorer.score(rows.slice(row, 1)), options().multi_label,
                 &out[row * classes().size()]);
    }
  });
}

}  // namespace bayesift
