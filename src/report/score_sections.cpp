#include "report/score_sections.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <vector>

#include "report/count_sections.hpp"
#include "report/example_sections.hpp"

namespace bayesift::report {
namespace {

/// The indices of the classes with the most rows, ascending.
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

Html cautions(const Evaluation& evaluation) {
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
  return result;
}

Html confusion_matrix(const Evaluation& evaluation) {
  constexpr std::size_t kMostRoomy = 8;
  const std::vector<std::uint32_t> shown = shown_classes(evaluation);
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> cells;
  for (const ConfusionCell& cell : evaluation.confusion) {
    cells[{cell.actual, cell.predicted}] = cell.rows;
  }
  Html table = html(R"(<table class="matrix {}"><thead><tr><td>True ↓ &nbsp; Given →)",
                    shown.size() > kMostRoomy ? "dense" : "roomy");
  for (const std::uint32_t given : shown) {
    table.add("<th><span>{}</span>", name(evaluation.classes[given].label));
  }
  table.add("</thead><tbody>");
  for (const std::uint32_t actual : shown) {
    table.add("\n<tr><th>{}", name(evaluation.classes[actual].label));
    for (const std::uint32_t given : shown) {
      const auto cell = cells.find({actual, given});
      if (cell == cells.end()) {
        table.add("<td>");
        continue;
      }
      const double share = share_of(cell->second, evaluation.classes[actual].support);
      table.add("<td class={}{}>{}", actual == given ? "for" : "against",
                1 + (share > 0.1) + (share > 0.5), grouped(cell->second));
    }
  }
  return scrolling("Confusion matrix", shown.size(), table.add("</tbody></table>"));
}

Html commonest_mixups(const Evaluation& evaluation) {
  std::vector<ConfusionCell> wrong = evaluation.confusion;
  std::erase_if(wrong, [](const ConfusionCell& cell) { return cell.actual == cell.predicted; });
  if (evaluation.classes.size() <= 3 || wrong.empty()) return {};
  std::ranges::stable_sort(wrong, std::greater{}, &ConfusionCell::rows);
  wrong.resize(std::min<std::size_t>(wrong.size(), 6));
  Html rows;
  for (const ConfusionCell& cell : wrong) {
    rows.add("<tr><th>{} <i>taken for</i> {}<td class=wide>{}<td>{}",
             name(evaluation.classes[cell.actual].label),
             name(evaluation.classes[cell.predicted].label),
             bar(share_of(cell.rows, wrong[0].rows), "against"), grouped(cell.rows));
  }
  return html("<h4>The commonest mix-ups</h4><table class=mixups>{}</table>", rows);
}

Html reliability_diagram(std::span<const ReliabilityBin> bins) {
  const auto x = [](double share) { return 52 + 280 * share; };
  const auto y = [](double share) { return 296 - 280 * share; };
  Html marks;
  for (const double tick : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    marks.add(R"(<path class=grid d="M{} {}H{}M{} {}V{}"/>)", x(0), y(tick), x(1), x(tick), y(0),
              y(1));
    marks.add("<text x={} y={} text-anchor=end>{}%</text>", x(0) - 6, y(tick) + 4, 100 * tick);
    marks.add("<text x={} y={} text-anchor=middle>{}%</text>", x(tick), y(0) + 18, 100 * tick);
  }
  marks.add(R"(<path class=ideal d="M{} {}L{} {}"/>)", x(0), y(0), x(1), y(1));
  std::uint64_t fullest = 0;
  for (const ReliabilityBin& bin : bins) fullest = std::max(fullest, bin.rows);
  for (const ReliabilityBin& bin : bins) {
    if (bin.rows == 0) continue;
    marks.add("<circle cx={:.1f} cy={:.1f} r={:.1f}><title>{}: {} sure, {} right</title></circle>",
              x(bin.confidence), y(bin.accuracy), 2.5 + 8 * std::sqrt(share_of(bin.rows, fullest)),
              counted(bin.rows, "row"), percent(bin.confidence), percent(bin.accuracy));
  }
  return html(
      R"svg(<svg class=diagram viewBox="0 0 352 340" role=img aria-label="Reliability diagram">{})svg"
      R"svg(<text x=192 y=335 text-anchor=middle>How sure the model was</text>)svg"
      R"svg(<text transform="translate(10 156) rotate(-90)" text-anchor=middle>)svg"
      R"svg(How often it was right</text></svg>)svg",
      marks);
}

Html threshold_table(const Evaluation& evaluation) {
  Html rows;
  double last_coverage = 2;
  for (const Threshold& step : evaluation.curve) {
    if (step.coverage > last_coverage - 0.09 || step.coverage < 0.25) continue;
    last_coverage = step.coverage;
    rows.add("<tr><td>{}<td>{}<td><b>{}</b>", percent(step.min_confidence), percent(step.coverage),
             percent(step.accuracy));
  }
  Html target;
  if (const auto& step = evaluation.target) {
    target.add(
        "<p>To reach the target, keep the rows that are at least {} sure: {} of all, and {} "
        "of them right.</p>",
        percent(step->min_confidence), percent(step->coverage), percent(step->accuracy));
  }
  return html(
      "<div><h4>If the less sure rows go to a person</h4><table><thead><tr><td>At least this sure"
      "<td>Rows kept<td>Right</thead><tbody>{}</tbody></table>{}</div>",
      rows, target);
}

}  // namespace

Html score_tiles(const Evaluation& evaluation) {
  const auto share_tile = [](std::string_view term, double share, std::string_view remark) {
    return tile(html("{}", term), html("{}", percent(share)), html("{}", remark));
  };
  const Html first =
      evaluation.multi_label
          ? html(
                "{}{}", share_tile("Micro F1", evaluation.micro.f1, "over all the labels given"),
                share_tile("Precision at 1", evaluation.precision_at_1, "likeliest label is right"))
          : share_tile("Accuracy", evaluation.accuracy, "of the rows got their true label");
  return html(
      "<dl class=tiles>{}{}{}{}</dl>{}", first,
      share_tile("Macro F1", evaluation.macro.f1, "each label counting the same"),
      share_tile("Calibration error", evaluation.calibration_error, "confidence versus accuracy"),
      tile(html("Rows tested"), html("{}", grouped(evaluation.rows)),
           html("with {}", counted(evaluation.classes.size(), "label"))),
      cautions(evaluation));
}

Html class_scores_section(const Evaluation& evaluation) {
  std::vector<std::uint32_t> shown = shown_classes(evaluation);
  std::ranges::stable_sort(shown, {},
                           [&](std::uint32_t index) { return evaluation.classes[index].f1; });
  Html table = html(
      "<table><thead><tr><th>Label<th>Rows<th class=share>Precision<th class=share>Recall"
      "<th class=share>F1</thead><tbody>");
  for (const std::uint32_t index : shown) {
    const ClassScores& scores = evaluation.classes[index];
    table.add("<tr><th>{}<td>{}", name(scores.label), grouped(scores.support));
    for (const double share : {scores.precision, scores.recall, scores.f1}) {
      table.add("<td class=share>{}{}", percent(share), bar(share));
    }
  }
  return section("scores", html("Scores for each label"),
                 html("Precision is how often the label was right when it was given. Recall is how "
                      "many of its rows were found. F1 balances the two, and the weakest label "
                      "comes first.{}",
                      left_out_remark(evaluation)),
                 scrolling("Scores for each label", shown.size(), table.add("</tbody></table>")));
}

Html confusion_section(const Evaluation& evaluation) {
  if (evaluation.confusion.empty()) return {};
  return section("confusion", html("Which labels get confused"),
                 html("Each line of the matrix is a true label, and each column the label given. "
                      "The diagonal is <mark class=for3>right</mark>; the rest is "
                      "<mark class=against3>wrong</mark>.{}",
                      left_out_remark(evaluation)),
                 html("{}{}", confusion_matrix(evaluation), commonest_mixups(evaluation)));
}

Html reliability_section(const Evaluation& evaluation) {
  return section("reliability", html("Can its confidence be trusted?"),
                 html("Dots on the dashed line mean yes; below it, the model is too sure. A larger "
                      "dot stands for more rows."),
                 html("<div class=columns>{}{}</div>", reliability_diagram(evaluation.reliability),
                      threshold_table(evaluation)));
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
