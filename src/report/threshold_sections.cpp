#include "report/threshold_sections.hpp"

#include <algorithm>
#include <cmath>

#include "bayesift/advice.hpp"

namespace bayesift::report {
namespace {

double x(double share) { return 52 + 280 * share; }
double y(double share) { return 296 - 280 * share; }

/// `marks` on a grid from 0 to 100% both ways.
Html square_diagram(std::string_view title, std::string_view across, std::string_view up,
                    const Html& marks) {
  Html grid;
  for (const double tick : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    grid.add(R"(<path class=grid d="M{} {}H{}M{} {}V{}"/>)", x(0), y(tick), x(1), x(tick), y(0),
             y(1));
    grid.add("<text x={} y={} text-anchor=end>{}%</text>", x(0) - 6, y(tick) + 4, 100 * tick);
    grid.add("<text x={} y={} text-anchor=middle>{}%</text>", x(tick), y(0) + 18, 100 * tick);
  }
  return html(
      R"svg(<svg class=diagram viewBox="0 0 352 340" role=img aria-label="{}">{}{})svg"
      R"svg(<text x=192 y=335 text-anchor=middle>{}</text>)svg"
      R"svg(<text transform="translate(10 156) rotate(-90)" text-anchor=middle>{}</text></svg>)svg",
      title, grid, marks, across, up);
}

Html dashed_line(double from_height, double to_height) {
  return html(R"(<path class=ideal d="M{} {:.1f}L{} {:.1f}"/>)", x(0), y(from_height), x(1),
              y(to_height));
}

Html reliability_diagram(std::span<const ReliabilityBin> bins) {
  Html marks = dashed_line(0, 1);
  std::uint64_t fullest = 0;
  for (const ReliabilityBin& bin : bins) fullest = std::max(fullest, bin.rows);
  for (const ReliabilityBin& bin : bins) {
    if (bin.rows == 0) continue;
    marks.add("<circle cx={:.1f} cy={:.1f} r={:.1f}><title>{}: {} sure, {} right</title></circle>",
              x(bin.confidence), y(bin.accuracy), 2.5 + 8 * std::sqrt(share_of(bin.rows, fullest)),
              counted(bin.rows, "row"), percent(bin.confidence), percent(bin.accuracy));
  }
  return square_diagram("Reliability diagram", "How sure the model was", "How often it was right",
                        marks);
}

Html confidence_table(const Evaluation& evaluation) {
  Html rows;
  double last_coverage = 2;
  for (const Threshold& step : evaluation.curve) {
    if (step.coverage > last_coverage - 0.09 || step.coverage < 0.25) continue;
    last_coverage = step.coverage;
    rows.add("<tr><td>{}<td>{}<td><b>{}</b>", step.min_confidence, percent(step.coverage),
             percent(step.accuracy));
  }
  return html(
      "<div><h4>If the less sure rows go to a person</h4><table><thead><tr><td>--min-confidence"
      "<td>Rows kept<td>Right</thead><tbody>{}</tbody></table>{}</div>",
      rows, evaluation.for_label ? Html() : remark("advice", threshold_advice(evaluation)));
}

Html curve_diagram(const LabelCurve& curve, std::uint64_t rows) {
  const double chance = share_of(curve.support, rows);
  Html line;
  for (const CurvePoint& point : curve.points)
    line.add("{:.1f},{:.1f} ", x(point.recall), y(point.precision));
  Html marks = html(R"({}<polyline class=line points="{}"/>)", dashed_line(chance, chance), line);
  if (const auto& point = curve.target) {
    marks.add("<circle class=target cx={:.1f} cy={:.1f} r=6><title>Threshold {}</title></circle>",
              x(point->recall), y(point->precision), point->threshold);
  }
  return square_diagram("Precision against recall", "Recall: how many were found",
                        "Precision: how many were right", marks);
}

Html curve_table(const Evaluation& evaluation, const LabelCurve& curve) {
  Html rows;
  for (const CurvePoint& point : curve.landmarks()) {
    rows.add("<tr><td>{}<td>{}<td>{}<td>{}", point.threshold, grouped(point.rows),
             percent(point.precision), percent(point.recall));
  }
  return html(
      "<div><table><thead><tr><td>Threshold<td>Rows marked<td>Precision<td>Recall</thead>"
      "<tbody>{}</tbody></table>{}</div>",
      rows, remark("advice", threshold_advice(evaluation)));
}

}  // namespace

Html reliability_section(const Evaluation& evaluation) {
  return section("reliability", html("Can its confidence be trusted?"),
                 html("Dots on the dashed line mean yes; below it, the model is too sure. A larger "
                      "dot stands for more rows."),
                 html("<div class=columns>{}{}</div>", reliability_diagram(evaluation.reliability),
                      confidence_table(evaluation)));
}

Html label_curve_section(const Evaluation& evaluation) {
  if (!evaluation.for_label) return {};
  const LabelCurve& curve = *evaluation.for_label;
  return section("curve", html("Finding {}", name(curve.label)),
                 html("A lower threshold finds more of the label’s rows, and marks more others by "
                      "mistake. The dot is the threshold chosen, and the dashed line is what "
                      "guessing would give."),
                 html("<div class=columns>{}{}</div>", curve_diagram(curve, evaluation.rows),
                      curve_table(evaluation, curve)));
}

}  // namespace bayesift::report
