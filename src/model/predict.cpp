#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "base/strings.hpp"
#include "bayesift/model.hpp"
#include "model/ranker.hpp"
#include "model/reasons.hpp"
#include "model/row_checks.hpp"
#include "model/scorer.hpp"
#include "model/softmax.hpp"

namespace bayesift {
namespace {

/// A scorer's buffers grow to ten times its longest text, so one that met a longer one is not kept.
constexpr std::size_t kLongestPooledText = 1 << 20;

bool is_blank(const Rows& row) {
  return trim(row.texts[0]).empty() &&
         std::ranges::all_of(row.numbers, [](double number) { return std::isnan(number); }) &&
         std::ranges::all_of(row.categories, &std::string_view::empty) &&
         std::ranges::all_of(row.vectors, [](float number) { return number == 0; });
}

Prediction predict_row(const Rows& row, std::span<const double> scores, Kind kind,
                       const PredictOptions& options, Scorer& scorer, Ranker& ranker) {
  Prediction prediction = ranker.rank(scores);
  prediction.known = scorer.known();
  prediction.blank = prediction.known == 0 && reads_text(kind) && is_blank(row);
  const bool has_evidence = !prediction.blank && (!tunes_itself(kind) || scorer.recognises_row());
  if (!has_evidence && !options.always_answer) prediction.chosen = {};
  if (has_evidence && options.for_summary) prediction.likelihoods = ranker.likelihoods(scores);
  return prediction;
}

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
void score_shards(const ModelParts& model, const Rows& rows, std::span<const Shard> shards,
                  const Execution& execution, Work work) {
  parallel_for(execution, "predicting", shards.size(), [&](std::size_t shard, unsigned) {
    const auto texts =
        rows.texts.subspan(shards[shard].begin, shards[shard].end - shards[shard].begin);
    if (std::ranges::all_of(texts, [](auto text) { return text.size() <= kLongestPooledText; })) {
      return model.scorers.use([&](Scorer& scorer) { work(shard, scorer); }, model);
    }
    Scorer scorer(model);
    work(shard, scorer);
  });
}

}  // namespace

Predictions Model::predict(const Rows& rows, const PredictOptions& options,
                           const Execution& execution) const {
  std::vector<Reasons> none;
  return predict_with_reasons(*this, rows, options, execution, 0, none);
}

Predictions predict_with_reasons(const Model& model, const Rows& rows,
                                 const PredictOptions& options, const Execution& execution,
                                 std::size_t count, std::vector<Reasons>& reasons) {
  require_columns(rows, model.schema());
  if (count != 0) reasons.resize(rows.size());
  const std::vector<Shard> shards = shard_rows(rows);
  std::vector<Predictions> parts(std::max<std::size_t>(shards.size(), 1));
  const Ranker checked(model, options);
  const Kind kind = model.options().kind;
  score_shards(model.parts(), rows, shards, execution, [&](std::size_t shard, Scorer& scorer) {
    Ranker ranker = checked;
    Predictions part(options.for_summary);
    for (std::size_t row = shards[shard].begin; row < shards[shard].end; ++row) {
      const Rows one = rows.slice(row, 1);
      const std::span<const double> scores = scorer.score(one);
      const Prediction prediction = predict_row(one, scores, kind, options, scorer, ranker);
      part.push_back(prediction);
      if (count == 0) continue;
      reasons[row] =
          reasons_of_scored_row(scorer, one, scores, count, prediction.answer().class_index);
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
  score_shards(*parts_, rows, shards, execution, [&](std::size_t shard, Scorer& scorer) {
    for (std::size_t row = shards[shard].begin; row < shards[shard].end; ++row) {
      write_logs(scorer.score(rows.slice(row, 1)), options().multi_label,
                 &out[row * classes().size()]);
    }
  });
}

}  // namespace bayesift
