#include "report/count_sections.hpp"

#include <algorithm>
#include <vector>

namespace bayesift::report {
namespace {

constexpr std::size_t kMostGroups = 400;
constexpr std::size_t kMostGroupLabels = 5;

/// The largest groups, in their order.
std::vector<const Group*> largest(std::span<const Group> groups) {
  std::vector<const Group*> chosen;
  for (const Group& group : groups) chosen.push_back(&group);
  std::ranges::stable_sort(chosen, std::greater{},
                           [](const Group* group) { return group->distribution.rows; });
  chosen.resize(std::min(chosen.size(), kMostGroups));
  std::ranges::sort(chosen);
  return chosen;
}

std::string_view without_label(bool multi_label) { return multi_label ? "no label" : "unsure"; }

Html share_cell(double share, std::string_view style = {}) {
  return html("<td class=share>{}{}", percent(share), bar(share, style));
}

Html group_row(const Group& group, std::span<const LabelShare> labels, bool with_unsure) {
  const Distribution& counts = group.distribution;
  Html row =
      html("<tr><th>{}<td>{}", group.value.empty() ? html("<i>empty</i>") : name(group.value),
           grouped(counts.rows));
  for (const LabelShare& label : labels) {
    const auto found =
        std::ranges::find(counts.classes, label.class_index, &LabelShare::class_index);
    row.add("{}", share_cell(found == counts.classes.end() ? 0 : found->share));
  }
  if (with_unsure) row.add("{}", share_cell(share_of(counts.unsure, counts.rows), "muted"));
  return row;
}

}  // namespace

Html distribution_section(std::span<const LabelCount> labels, std::uint64_t rows,
                          std::uint64_t unsure, bool multi_label) {
  if (rows == 0 || labels.empty()) return {};
  const auto shown = labels.first(std::min(labels.size(), kMostLabels));
  std::uint64_t others = 0;
  for (const LabelCount& label : labels.subspan(shown.size())) others += label.rows;
  const std::uint64_t longest = std::max({labels[0].rows, unsure, others});

  Html body;
  const auto add_row = [&](const Html& heading, std::uint64_t number, std::string_view style) {
    body.add("<tr><th>{}<td class=wide>{}<td>{}<td><b>{}</b>", heading,
             bar(share_of(number, longest), style), grouped(number),
             percent(share_of(number, rows)));
  };
  for (const LabelCount& label : shown) add_row(name(label.label), label.rows, "");
  if (labels.size() > shown.size()) {
    add_row(html("<i>{}</i>", counted(labels.size() - shown.size(), "other label")), others,
            "muted");
  }
  if (unsure > 0) add_row(html("<i>{}</i>", without_label(multi_label)), unsure, "muted");

  const Html table = html(
      "<table><thead><tr><th>Label<td><th>Rows<th>Share</thead><tbody>{}</tbody></table>", body);
  return section("distribution", html("How the rows were labelled"),
                 html("{}", multi_label ? "A row can have several labels, so the shares can add up "
                                          "to more than 100%."
                                        : "Each label’s share of all the rows."),
                 scrolling("Rows of each label", shown.size(), table));
}

Html groups_section(const Summary& summary, const Model& model, std::string_view column) {
  if (summary.groups.empty()) return {};
  const auto classes = model.classes();
  const auto labels =
      std::span(summary.total.classes).first(std::min(classes.size(), kMostGroupLabels));
  const bool with_unsure = summary.total.unsure > 0;
  const Html column_name = name(column.empty() ? "group" : column);

  Html table = html("<table><thead><tr><th>{}<th>Rows", column_name);
  for (const LabelShare& label : labels) {
    table.add("<th class=share>{}", name(classes[label.class_index].label));
  }
  if (with_unsure)
    table.add("<th class=share><i>{}</i>", without_label(model.options().multi_label));
  table.add("</thead><tbody>");
  for (const Group* group : largest(summary.groups)) {
    table.add("{}", group_row(*group, labels, with_unsure));
  }
  table.add("</tbody></table>");

  Html guide = html("The share of each group’s rows that got {}.",
                    labels.size() < classes.size() ? "each of the commonest labels" : "each label");
  if (summary.groups.size() > kMostGroups) {
    guide.add(" These are the largest {} of {}.", kMostGroups,
              counted(summary.groups.size(), "group"));
  }
  return section(
      "groups", html("By {}", column_name), guide,
      scrolling("Labels in each group", std::min(summary.groups.size(), kMostGroups), table));
}

}  // namespace bayesift::report
