#include "eval/tally.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "bayesift/errors.hpp"

namespace bayesift {
namespace {

constexpr double kUnitsPerLoss = 0x1p52;

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

Scores scores_of(const ClassOutcomes& tally) {
  const auto right = static_cast<double>(tally.right);
  const auto predicted = static_cast<double>(tally.predicted);
  const auto support = static_cast<double>(tally.support);
  return {ratio(right, predicted), ratio(right, support), ratio(2 * right, predicted + support)};
}

template <class Weigh>
Scores mean_scores(const std::vector<ClassScores>& classes, Weigh weigh) {
  Scores sum;
  double total = 0;
  for (const ClassScores& scores : classes) {
    const auto weight = static_cast<double>(weigh(scores));
    sum.precision += weight * scores.precision;
    sum.recall += weight * scores.recall;
    sum.f1 += weight * scores.f1;
    total += weight;
  }
  return {ratio(sum.precision, total), ratio(sum.recall, total), ratio(sum.f1, total)};
}

void add_counts(ClassOutcomes& sum, const ClassOutcomes& more) {
  sum.support += more.support;
  sum.predicted += more.predicted;
  sum.right += more.right;
  sum.unknown += more.unknown;
}

void extend(std::vector<double>& values, const std::vector<double>& more) {
  values.insert(values.end(), more.begin(), more.end());
}

}  // namespace

std::uint32_t Tally::class_number(const std::string& key, std::string_view label,
                                  bool spelt_by_model) {
  const auto [entry, is_new] = numbers_.try_emplace(key, classes_.size());
  ClassOutcomes& tally = is_new ? classes_.emplace_back() : classes_[entry->second];
  if (is_new || (spelt_by_model == tally.spelt_by_model ? label < tally.label : spelt_by_model)) {
    tally.label = label;
    tally.spelt_by_model = spelt_by_model;
  }
  return entry->second;
}

void Tally::count_row(bool exact, bool right, double confidence, double loss) {
  exact_ += exact ? 1 : 0;
  (right ? confidences_.right : confidences_.wrong).push_back(confidence);
  loss_units_ += static_cast<std::uint64_t>(loss * kUnitsPerLoss);
}

void Tally::merge(const Tally& other) {
  std::vector<std::uint32_t> here(other.classes_.size());
  for (const auto& [key, there] : other.numbers_) {
    const ClassOutcomes& tally = other.classes_[there];
    here[there] = class_number(key, tally.label, tally.spelt_by_model);
    add_counts(classes_[here[there]], tally);
  }
  for (const auto& [cell, rows] : other.cells_)
    cells_[{here[cell.first], here[cell.second]}] += rows;
  extend(confidences_.right, other.confidences_.right);
  extend(confidences_.wrong, other.confidences_.wrong);
  extend(for_label_.right, other.for_label_.right);
  extend(for_label_.wrong, other.for_label_.wrong);
  exact_ += other.exact_;
  loss_units_ += other.loss_units_;
}

Evaluation Tally::evaluation(const EvaluateOptions& options, const std::string& label_key) {
  Evaluation result;
  result.rows = confidences_.right.size() + confidences_.wrong.size();
  if (result.rows == 0) throw DataError("there are no rows to test.");
  const auto rows = static_cast<double>(result.rows);
  result.accuracy = static_cast<double>(exact_) / rows;
  result.precision_at_1 = static_cast<double>(confidences_.right.size()) / rows;
  result.log_loss = static_cast<double>(loss_units_) / kUnitsPerLoss / rows;

  ClassOutcomes total;
  std::vector<std::uint32_t> place(classes_.size());
  for (const auto& [key, number] : numbers_) {
    const ClassOutcomes& tally = classes_[number];
    place[number] = result.classes.size();
    result.classes.push_back(
        {scores_of(tally), tally.label, tally.support, tally.predicted, tally.unknown});
    add_counts(total, tally);
    result.baseline = std::max(result.baseline, static_cast<double>(tally.support) / rows);
  }
  result.micro = scores_of(total);
  result.macro = mean_scores(result.classes, [](const ClassScores&) { return 1; });
  result.weighted = mean_scores(result.classes, [](const ClassScores& of) { return of.support; });

  for (const auto& [cell, count] : cells_) {
    result.confusion.push_back({place[cell.first], place[cell.second], count});
  }
  std::ranges::sort(result.confusion, {}, [](const ConfusionCell& cell) {
    return std::tie(cell.actual, cell.predicted);
  });
  result.target_precision = options.target_precision;
  result.target_recall = options.target_recall;
  describe_confidence(confidences_, options.for_label ? std::nullopt : options.target_precision,
                      result);
  if (!options.for_label) return result;

  const auto found = numbers_.find(label_key);
  const ClassOutcomes wanted = found == numbers_.end() ? ClassOutcomes() : classes_[found->second];
  if (wanted.support == wanted.unknown) {
    throw DataError(fmt::format(
        "--for-label names \"{}\", but no row of it was both tested and known to the model. Check "
        "its spelling, or test more rows.",
        *options.for_label));
  }
  describe_label(for_label_, options,
                 result.for_label.emplace(LabelCurve{wanted.label, wanted.support}));
  return result;
}

}  // namespace bayesift
