#include "report/confusion_section.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "report/score_sections.hpp"

namespace bayesift::report {
namespace {

constexpr std::size_t kMostRoomy = 8;

Html confusion_matrix(const Evaluation& evaluation) {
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

/// A matrix that is too wide for paper is printed as this list of its cells.
Html confusion_list(const Evaluation& evaluation) {
  const std::vector<std::uint32_t> shown = shown_classes(evaluation);
  if (shown.size() <= kMostRoomy) return {};
  Html lines;
  for (const std::uint32_t actual : shown) {
    const auto& all = evaluation.confusion;
    std::vector<ConfusionCell> cells(
        std::ranges::lower_bound(all, actual, {}, &ConfusionCell::actual),
        std::ranges::upper_bound(all, actual, {}, &ConfusionCell::actual));
    std::ranges::stable_sort(cells, std::greater{}, &ConfusionCell::rows);
    std::uint64_t right = 0;
    Html wrong;
    for (const ConfusionCell& cell : cells) {
      if (cell.predicted == actual) {
        right = cell.rows;
      } else if (std::ranges::binary_search(shown, cell.predicted)) {
        wrong.add("{}{} {}", wrong.empty() ? "" : ", ",
                  name(evaluation.classes[cell.predicted].label), grouped(cell.rows));
      }
    }
    lines.add("<tr><th>{}<td>{}<td class=main>{}", name(evaluation.classes[actual].label),
              grouped(right), wrong);
  }
  return html(
      "<table class=printed><thead><tr><th>True label<th>Right<th class=main>Taken "
      "for</thead><tbody>{}</tbody></table>",
      lines);
}

}  // namespace

Html confusion_section(const Evaluation& evaluation) {
  if (evaluation.confusion.empty()) return {};
  return section("confusion", html("Which labels get confused"),
                 html("Each line is a true label, and each column of the matrix a label given. "
                      "The diagonal is <mark class=for3>right</mark>; the rest is "
                      "<mark class=against3>wrong</mark>.{}",
                      left_out_remark(evaluation)),
                 html("{}{}{}", confusion_matrix(evaluation), confusion_list(evaluation),
                      commonest_mixups(evaluation)));
}

}  // namespace bayesift::report
