#include "report/score_sections.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

#include "bayesift/advice.hpp"
#include "report/count_sections.hpp"
#include "report/example_sections.hpp"

namespace bayesift::report {
namespace {

Html caution_paragraphs(const Evaluation& evaluation) {
  std::uint64_t unknown = 0;
  for (const ClassScores& scores : evaluation.classes) unknown += scores.unknown;
  Html result;
  if (unknown > 0) {
    result.add("<p class=caution>Counted as wrong: {} with a label that the model never saw.</p>",
               counted(unknown, "row"));
  }
  if (evaluation.seen_in_training > 0) {
    result.add(
        "<p class=caution>The scores may be too high: the text of {} was also trained on.</p>",
        counted(evaluation.seen_in_training, "tested row"));
  }
  for (std::string line : cautions(evaluation)) {
    line[0] = static_cast<char>(std::toupper(line[0]));
    result.add("{}", remark("caution", line));
  }
  return result;
}

}  // namespace

std::vector<std::uint32_t> shown_classes(const Evaluation& evaluation) {
  std::vector<std::uint32_t> indices(evaluation.classes.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::ranges::stable_sort(indices, std::greater{},
                           [&](std::uint32_t index) { return evaluation.classes[index].support; });
  indices.resize(std::min(indices.size(), kMostLabels));
  std::ranges::sort(indices);
  return indices;
}

Html left_out_remark(const Evaluation& evaluation) {
  if (evaluation.classes.size() <= kMostLabels) return {};
  return html(" These are the commonest {} of {}.", kMostLabels,
              counted(evaluation.classes.size(), "label"));
}

Html score_tiles(const Evaluation& evaluation, std::string_view method) {
  const auto share_tile = [](std::string_view term, double share, std::string_view detail) {
    return tile(html("{}", term), html("{}", percent(share)), html("{}", detail));
  };
  const std::string baseline =
      fmt::format("against {} for always giving the commonest label", percent(evaluation.baseline));
  const Html first =
      evaluation.multi_label
          ? html("{}{}", share_tile("Micro F1", evaluation.micro.f1, "over all the labels given"),
                 share_tile("Precision at 1", evaluation.precision_at_1, baseline))
          : share_tile("Accuracy", evaluation.accuracy, baseline);
  return html(
      "<dl class=tiles>{}{}{}{}</dl>{}", first,
      share_tile("Macro F1", evaluation.macro.f1, "each label counting the same"),
      share_tile("Calibration error", evaluation.calibration_error, "confidence versus accuracy"),
      tile(html("Rows tested"), html("{}", grouped(evaluation.rows)),
           html("of {}{}{}", counted(evaluation.classes.size(), "label"),
                method.empty() ? "" : ", ", method)),
      caution_paragraphs(evaluation));
}

Html class_scores_section(const Evaluation& evaluation) {
  std::vector<std::uint32_t> shown = shown_classes(evaluation);
  // Of a label that no tested row has, nothing is known but that it was given wrongly.
  std::ranges::stable_sort(shown, {}, [&](std::uint32_t index) {
    return std::pair(evaluation.classes[index].support == 0, evaluation.classes[index].f1);
  });
  Html table = html(
      "<table><thead><tr><th>Label<th>Rows<th class=share>Precision<th class=share>Recall"
      "<th class=share>F1</thead><tbody>");
  for (const std::uint32_t index : shown) {
    const ClassScores& scores = evaluation.classes[index];
    table.add("<tr><th>{}<td>{}", name(scores.label), grouped(scores.support));
    const auto add = [&](double share, bool is_defined) {
      table.add("<td class=share>{}",
                is_defined ? html("{}{}", percent(share), bar(share)) : html("–"));
    };
    add(scores.precision, scores.predicted > 0);
    add(scores.recall, scores.support > 0);
    add(scores.f1, scores.support > 0);
  }
  return section("scores", html("Scores for each label"),
                 html("Precision is how often the label was right when it was given. Recall is how "
                      "many of its rows were found. F1 balances the two, and the weakest label "
                      "comes first.{}",
                      left_out_remark(evaluation)),
                 scrolling("Scores for each label", shown.size(), table.add("</tbody></table>")));
}

Html mistakes_section(const Evaluation& evaluation) {
  Html items;
  const std::size_t shown = std::min(evaluation.mistakes.size(), EvaluationReport::mistakes);
  for (const Mistake& mistake : std::span(evaluation.mistakes).first(shown)) {
    items.add("<li>{}<p class=verdict>{}, but the data says <b>{}</b></p>",
              marked_row(mistake.text, mistake.evidence),
              verdict(mistake.prediction, mistake.confidence), name(mistake.label));
  }
  if (items.empty()) return {};
  return section("mistakes", html("The surest mistakes"),
                 html("Often it is the row’s own label that is wrong. {}", legend()),
                 html("<ul class=examples>{}</ul>", items));
}

}  // namespace bayesift::report
