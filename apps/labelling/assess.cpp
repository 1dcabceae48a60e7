#include "labelling/assess.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <span>
#include <utility>

#include "bayesift/evaluate.hpp"
#include "bayesift/wording.hpp"
#include "labelling/fit.hpp"

namespace bayesift::labelling {
namespace {

constexpr double kDeviations = 1.96;
constexpr std::size_t kFolds = 5;
/// No further fold is tested after this many rows, and none has more.
constexpr std::size_t kEnoughRows = 2000;
/// A gain in accuracy below this is not worth doubling the labels for.
constexpr double kSmallGain = 0.02;
constexpr std::size_t kLabelsToSettle = 200;

/// Tests each fifth of `tested` with a model of the `learned` rows that are not in that fifth.
std::optional<Evaluation> cross_validate(const Work& work, std::span<const Row> learned,
                                         std::span<const Row> tested, Effort effort,
                                         const Execution& execution) {
  Evaluator evaluator;
  for (std::size_t fold = 0, done = 0; fold < kFolds && done < kEnoughRows; ++fold) {
    std::vector<Row> held_out;
    for (std::size_t at = fold; at < tested.size() && held_out.size() < kEnoughRows; at += kFolds) {
      held_out.push_back(tested[at]);
    }
    std::ranges::sort(held_out);
    std::vector<Row> rest;
    std::ranges::copy_if(learned, std::back_inserter(rest),
                         [&](Row row) { return !std::ranges::binary_search(held_out, row); });
    const std::optional<Model> model = fit(work, rest, effort, execution);
    if (!model) return {};
    evaluator.add(*model, rows_of(work, held_out).rows(), execution);
    done += held_out.size();
  }
  return evaluator.finish();
}

/// The share of the file's rows on whose likeliest label two models differ.
double disagreement(const Work& work, const Model& one, const Model& other,
                    const Execution& execution) {
  const std::span<const Row> order = work.table().order;
  const Dataset rows = rows_of(work, order.last(std::min(order.size(), kEnoughRows)));
  const Predictions first = one.predict(rows.rows(), {}, execution);
  const Predictions second = other.predict(rows.rows(), {}, execution);
  double differing = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    differing += one.classes()[first[row].ranked[0].class_index].label !=
                 other.classes()[second[row].ranked[0].class_index].label;
  }
  return differing / static_cast<double>(rows.size());
}

std::optional<Trend> trend_of(const Work& work, std::span<const Row> tested,
                              const Execution& execution) {
  const std::span<const Row> all = work.labelled();
  const std::span<const Row> half = all.first(all.size() / 2);
  const auto earlier = fit(work, half, Effort::quick, execution);
  const auto later = fit(work, all, Effort::quick, execution);
  const auto before = cross_validate(work, half, tested, Effort::quick, execution);
  const auto after = cross_validate(work, all, tested, Effort::quick, execution);
  if (!earlier || !later || !before || !after) return {};
  const double gain = after->precision_at_1 - before->precision_at_1;
  const double changed = disagreement(work, *earlier, *later, execution);
  // Only rows whose label changed can add to the gain, which bounds both it and its variance.
  const double error = kDeviations * std::sqrt(changed / static_cast<double>(after->rows));
  // A model of few labels may hardly change just because it has not yet begun to learn.
  const bool is_early = all.size() < kLabelsToSettle && after->precision_at_1 < 1 - kSmallGain;
  return Trend{gain, changed, is_early || std::min(gain + error, changed / 2) >= kSmallGain};
}

}  // namespace

Proportion::Proportion(double right_share, std::uint64_t tested)
    : share(right_share), rows(tested) {
  const double extra = kDeviations * kDeviations / static_cast<double>(rows);
  const double middle = (share + extra / 2) / (1 + extra);
  const double half = std::sqrt(extra * (share * (1 - share) + extra / 4)) / (1 + extra);
  low = std::max(middle - half, 0.0);
  high = std::min(middle + half, 1.0);
}

std::optional<Assessment> assess(const Work& work, const Execution& execution) {
  std::vector<Row> tested;
  std::ranges::copy_if(work.table().order, std::back_inserter(tested),
                       [&](Row row) { return work.table().given[row] && work.is_labelled(row); });
  // A random sample is preferred as soon as it tells much, unless the file's labels are nearly all.
  constexpr std::size_t kTellingSample = 40;
  const bool are_nearly_all = tested.size() * 10 >= work.table().order.size() * 9;
  const bool is_on_file_labels = tested.size() > work.sample().size() &&
                                 (work.sample().size() < kTellingSample || are_nearly_all);
  if (!is_on_file_labels) tested.assign(work.sample().begin(), work.sample().end());
  if (tested.size() < kFewestRowsToAssess) return {};

  const auto evaluation = cross_validate(work, work.labelled(), tested, Effort::full, execution);
  if (!evaluation) return {};
  Assessment assessment{
      is_on_file_labels, {evaluation->precision_at_1, evaluation->rows}, evaluation->baseline};
  for (const ClassScores& scores : evaluation->classes) {
    if (scores.support == 0) continue;
    const double share =
        static_cast<double>(scores.support) / static_cast<double>(evaluation->rows);
    assessment.labels.push_back(
        {scores.label, {scores.recall, scores.support}, {share, evaluation->rows}});
  }
  assessment.trend = trend_of(work, tested, execution);
  return assessment;
}

std::string caution_on_shares(const Work& work, bool with_sample) {
  constexpr std::size_t kMostNamed = 5;
  const std::span<const Row> sample = work.sample();
  if (!rows_were_chosen(work)) return "";
  std::string caution =
      "These are counts of the labels that the model gave, which favour the common ones. It "
      "learned "
      "mostly from hard rows, so it cannot estimate true shares.";
  if (!with_sample || sample.size() < kFewestRowsToAssess) return caution;

  std::map<std::string, double> counts;
  for (const Row row : sample) {
    for (const std::string& name : work.label_names(row)) ++counts[name];
  }
  std::vector<std::pair<std::string, double>> commonest(counts.begin(), counts.end());
  std::ranges::stable_sort(commonest, std::greater(), &std::pair<std::string, double>::second);
  commonest.resize(std::min(commonest.size(), kMostNamed));
  std::vector<std::string> shares;
  for (const auto& [name, count] : commonest) {
    const Proportion own(count / static_cast<double>(sample.size()), sample.size());
    shares.push_back(fmt::format("“{}” {:.0f}% ({:.0f} to {:.0f}%)", name, 100 * own.share,
                                 100 * own.low, 100 * own.high));
  }
  return fmt::format("{} The {} random rows that were labelled can, with 95% intervals: {}.",
                     caution, grouped(sample.size()), fmt::join(shares, ", "));
}

}  // namespace bayesift::labelling
