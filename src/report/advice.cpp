#include "bayesift/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/html.hpp"

namespace bayesift {
namespace {

using report::percent;

/// With fewer rows, an accuracy above the baseline is taken at its word.
constexpr std::uint64_t kRowsToDoubt = 20;
/// The one-sided 95% quantile of the normal distribution.
constexpr double kNormalQuantile = 1.645;
constexpr double kRareRecall = 0.3;
constexpr std::uint64_t kRowsToJudgeRecall = 5;
constexpr std::size_t kLabelsNamed = 3;

struct Found {
  std::string_view label;
  double recall;
  std::uint64_t rows;
};

std::vector<std::string> cautions_of(double accuracy, double baseline, std::uint64_t rows,
                                     std::vector<Found> labels) {
  std::vector<std::string> lines;
  const double chance = std::sqrt(baseline * (1 - baseline) / static_cast<double>(rows));
  const bool can_compare = baseline > 0 && baseline < 1 && accuracy < 1;
  if (can_compare && accuracy <= baseline + (rows < kRowsToDoubt ? 0 : kNormalQuantile * chance)) {
    lines.push_back(fmt::format(
        "the model is no better than always giving the commonest label: {} right, against {}{}. "
        "Check the columns and the labels, or add rows.",
        percent(accuracy), percent(baseline),
        accuracy > baseline ? ", which could be chance" : ""));
  }

  std::erase_if(labels, [](const Found& one) {
    return one.rows < kRowsToJudgeRecall || one.recall >= kRareRecall;
  });
  if (labels.empty()) return lines;
  std::ranges::stable_sort(labels, {}, &Found::recall);
  std::string listed;
  for (const Found& one : std::span(labels).first(std::min(labels.size(), kLabelsNamed))) {
    listed += fmt::format("{}\"{}\" in {} of its {}", listed.empty() ? "" : ", ", one.label,
                          percent(one.recall), counted(one.rows, "row"));
  }
  lines.push_back(fmt::format(
      "{} rarely found: {}{}. Add rows of {}, or find a lower threshold with evaluate --for-label.",
      labels.size() == 1 ? "a label is" : fmt::format("{} labels are", labels.size()), listed,
      labels.size() > kLabelsNamed ? " and more" : "", labels.size() == 1 ? "it" : "them"));
  return lines;
}

/// Returns the value for --threshold, quoted if a shell needs that.
std::string threshold_argument(const LabelCurve& curve) {
  std::string argument = fmt::format("{}={}", curve.label, curve.target->threshold);
  if (argument.find_first_of(" \t\"'$`\\|&;<>()*?[]{}!#~") == argument.npos) return argument;
  std::string quoted = "'";
  for (const char byte : argument) quoted += byte == '\'' ? "'\\''" : std::string(1, byte);
  return quoted + '\'';
}

std::string label_advice(const Evaluation& evaluation, const LabelCurve& curve) {
  const std::string aim =
      evaluation.target_recall ? fmt::format("a recall of {:g}%", 100 * *evaluation.target_recall)
      : evaluation.target_precision
          ? fmt::format("a precision of {:g}%", 100 * *evaluation.target_precision)
          : "the best F1";
  if (!curve.target) return fmt::format("No threshold reaches {} for \"{}\".", aim, curve.label);
  return fmt::format(
      "For {}, predict with --threshold {}: it finds {} of the {} that have the label, and is "
      "right "
      "in {} of the {} that it marks.",
      aim, threshold_argument(curve), percent(curve.target->recall), counted(curve.support, "row"),
      percent(curve.target->precision), grouped(curve.target->rows));
}

}  // namespace

std::vector<std::string> cautions(const Evaluation& evaluation) {
  std::vector<Found> labels;
  for (const ClassScores& scores : evaluation.classes) {
    // A label that the model lacks has a warning of its own.
    if (scores.unknown < scores.support)
      labels.push_back({scores.label, scores.recall, scores.support});
  }
  return cautions_of(evaluation.precision_at_1, evaluation.baseline, evaluation.rows,
                     std::move(labels));
}

std::vector<std::string> cautions(const Model& model) {
  const std::optional<Estimate> estimate = model.estimate();
  if (!estimate) return {};
  std::vector<Found> labels;
  for (std::size_t c = 0; c < estimate->classes.size(); ++c) {
    labels.push_back(
        {model.classes()[c].label, estimate->classes[c].recall, estimate->classes[c].rows});
  }
  return cautions_of(estimate->accuracy, estimate->baseline, estimate->rows, std::move(labels));
}

std::string threshold_advice(const Evaluation& evaluation) {
  if (evaluation.for_label) return label_advice(evaluation, *evaluation.for_label);
  if (!evaluation.target_precision) return "";
  const double wanted = *evaluation.target_precision;
  if (!evaluation.target) return fmt::format("No threshold reaches {:g}%.", 100 * wanted);
  if (evaluation.baseline >= wanted && evaluation.baseline < 1 &&
      evaluation.target->coverage == 1) {
    return fmt::format(
        "No threshold is needed for {:g}%, but always giving the commonest label would reach it "
        "too. To be that sure of a rarer label, name it with --for-label.",
        100 * wanted);
  }
  const Threshold& target = *evaluation.target;
  return fmt::format(
      "For {:g}%, predict with --min-confidence {}: it keeps {} ({:.1f}%), {:.2f}% right.",
      100 * wanted, target.min_confidence, counted(target.rows, "row"), 100 * target.coverage,
      100 * target.accuracy);
}

}  // namespace bayesift
