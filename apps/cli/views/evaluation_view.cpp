#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "bayesift/advice.hpp"
#include "bayesift/output.hpp"
#include "cli/layout.hpp"
#include "cli/views/views.hpp"

namespace bayesift::cli {
namespace {

constexpr std::size_t kClassesListed = 100;
constexpr std::size_t kClassesInMatrix = 10;
constexpr std::size_t kConfusionsListed = 10;

std::string headline(const Evaluation& evaluation) {
  Table table("<><");
  const std::string baseline =
      fmt::format("(baseline {}: always giving the commonest label)", percent(evaluation.baseline));
  if (evaluation.multi_label) {
    table.add({"Micro F1", percent(evaluation.micro.f1)});
    table.add({"Macro F1", percent(evaluation.macro.f1)});
    table.add({"Precision at 1", percent(evaluation.precision_at_1), baseline});
    table.add({"Exact sets of labels", percent(evaluation.accuracy)});
  } else {
    table.add({"Accuracy", percent(evaluation.accuracy), baseline});
    table.add({"Macro F1", percent(evaluation.macro.f1)});
  }
  table.add({"Log loss", fmt::format("{:.4f}", evaluation.log_loss)});
  table.add({"Calibration error", fmt::format("{:.4f}", evaluation.calibration_error)});
  return table.text();
}

std::string class_table(const Evaluation& evaluation) {
  Table table("<>>>>");
  table.add({"Class", "Precision", "Recall", "F1", "Rows"});
  const auto add = [&](std::string name, const Scores& scores, std::string rows) {
    table.add({std::move(name), percent(scores.precision, 1), percent(scores.recall, 1),
               percent(scores.f1, 1), std::move(rows)});
  };
  std::vector<ClassScores> classes = evaluation.classes;
  if (classes.size() > kClassesListed) {
    std::ranges::stable_sort(classes, std::greater(), &ClassScores::support);
    classes.resize(kClassesListed);
  }
  for (const ClassScores& scores : classes) add(scores.label, scores, grouped(scores.support));
  if (const std::size_t rest = evaluation.classes.size() - classes.size(); rest > 0) {
    table.add({fmt::format("({} more in --json)", grouped(rest))});
  }
  add("(macro average)", evaluation.macro, "");
  add("(weighted average)", evaluation.weighted, "");
  if (evaluation.multi_label) add("(micro average)", evaluation.micro, "");
  return table.text();
}

std::string matrix(const Evaluation& evaluation) {
  const std::size_t classes = evaluation.classes.size();
  const std::size_t width = std::max<std::size_t>(terminal_width() / (classes + 1), 8) - 2;
  std::vector<std::vector<std::string>> lines(classes + 1,
                                              std::vector<std::string>(classes + 1, "."));
  lines[0][0] = "";
  for (std::size_t index = 0; index < classes; ++index) {
    lines[0][index + 1] = lines[index + 1][0] = fit(evaluation.classes[index].label, width);
  }
  for (const ConfusionCell& cell : evaluation.confusion) {
    lines[cell.actual + 1][cell.predicted + 1] = grouped(cell.rows);
  }
  Table table('<' + std::string(classes, '>'));
  for (auto& line : lines) table.add(std::move(line));
  return "\nConfusion (labels down, predictions across)\n" + table.text();
}

std::string commonest_confusions(const Evaluation& evaluation) {
  std::vector<ConfusionCell> cells = evaluation.confusion;
  std::erase_if(cells, [](const ConfusionCell& cell) { return cell.actual == cell.predicted; });
  if (cells.empty()) return "";
  std::ranges::stable_sort(cells, std::greater(), &ConfusionCell::rows);
  Table table("><<");
  table.add({"Rows", "Label", "Mistaken for"});
  for (const ConfusionCell& cell :
       std::span(cells).first(std::min(cells.size(), kConfusionsListed))) {
    table.add({grouped(cell.rows), evaluation.classes[cell.actual].label,
               evaluation.classes[cell.predicted].label});
  }
  return "\nCommonest confusions\n" + table.text();
}

std::string curve_table(const Evaluation& evaluation) {
  Table table("<>>");
  table.add(
      {"--min-confidence", "Rows kept", evaluation.multi_label ? "Precision at 1" : "Accuracy"});
  const Threshold* last = nullptr;
  for (const double coverage : {1.0, 0.9, 0.8, 0.7, 0.5, 0.25}) {
    const Threshold* nearest = &*std::ranges::min_element(
        evaluation.curve, {},
        [&](const Threshold& one) { return std::abs(one.coverage - coverage); });
    if (std::exchange(last, nearest) == nearest) continue;
    table.add({fmt::format("{}", nearest->min_confidence), percent(nearest->coverage, 1),
               percent(nearest->accuracy)});
  }
  return "\nWith unsure rows set aside\n" + table.text();
}

std::string label_curve_table(const LabelCurve& curve) {
  Table table("<>>>");
  table.add({"Threshold", "Rows marked", "Precision", "Recall"});
  for (const CurvePoint& point : curve.landmarks()) {
    table.add({fmt::format("{}", point.threshold), grouped(point.rows), percent(point.precision, 1),
               percent(point.recall, 1)});
  }
  return fmt::format("\nFinding {}\n{}", printable(curve.label), table.text());
}

}  // namespace

std::string evaluation_view(const Evaluation& evaluation) {
  const std::string advice = printable(threshold_advice(evaluation));
  const bool has_matrix = !evaluation.multi_label && evaluation.classes.size() <= kClassesInMatrix;
  return headline(evaluation) + '\n' + class_table(evaluation) +
         (has_matrix ? matrix(evaluation) : commonest_confusions(evaluation)) +
         (evaluation.for_label ? label_curve_table(*evaluation.for_label)
                               : curve_table(evaluation)) +
         (advice.empty() ? "" : '\n' + advice + '\n');
}

}  // namespace bayesift::cli
