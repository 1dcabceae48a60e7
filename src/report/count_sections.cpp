#include "report/count_sections.hpp"

#include <algorithm>
#include <vector>

namespace bayesift::report {
namespace {

constexpr std::size_t kMostGroups = 400;
/// Series of periods are shown whole, until so many lines are used.
constexpr std::size_t kMostPeriodLines = 2000;

std::string_view without_label(bool multi_label) { return multi_label ? "no label" : "unsure"; }

Html interval(const ShareEstimate& estimate) {
  return html("{:.1f}–{:.1f}%", 100 * estimate.low, 100 * estimate.high);
}

Html share_bar(double share, const std::optional<ShareEstimate>& estimate, double longest) {
  if (!estimate) return bar(share / longest);
  return interval_bar(estimate->share / longest, estimate->low / longest, estimate->high / longest);
}

/// On a phone the cell stands without its column, and so shows the start of its `heading`.
Html share_cell(const LabelShare& label, std::string_view heading) {
  constexpr std::size_t kLongest = 60;
  return html(R"(<td class=share data-name="{}">{}{}{})",
              heading.substr(0, character_start(heading, kLongest)), percent(label.best()),
              label.estimate ? html(" <small>{}</small>", interval(*label.estimate)) : Html(),
              share_bar(label.share, label.estimate, 1));
}

/// The largest groups, in their order. No period is left out of a series that is shown.
std::vector<const Group*> shown_groups(const Summary& summary) {
  std::vector<std::span<const Group>> runs;
  std::size_t most = kMostGroups;
  for (const Series& series : summary.series()) {
    runs.push_back(series.groups);
    most = std::max({most, kMostPeriodLines, series.groups.size() + kMostGroups});
  }
  for (const Group& group : summary.groups) {
    if (!group.start) runs.emplace_back(&group, 1);
  }
  std::ranges::stable_sort(runs, std::greater{}, rows_in);
  std::vector<const Group*> chosen;
  for (const std::span<const Group> run : runs) {
    if (chosen.size() + run.size() > most) continue;
    for (const Group& group : run) chosen.push_back(&group);
  }
  std::ranges::sort(chosen);
  return chosen;
}

/// A table with a line for each group.
class GroupTable {
 public:
  GroupTable(const Summary& summary, const Model& model)
      : total_(summary.total), model_(model), columns_(summary.label_columns()) {}

  Html heading(const Html& column) const {
    Html line =
        html("<tr><th>{}<th>Rows{}{}", column, total_.blank > 0 ? html("<th>Blank") : Html(),
             total_.mean ? html("<th>Mean") : Html());
    for (const std::uint32_t index : columns_) line.add("<th class=share>{}", label(index));
    if (columns_.empty()) line.add("<th class=main>Its main labels");
    if (total_.unsure > 0) {
      line.add("<th class=share><i>{}</i>", without_label(model_.options().multi_label));
    }
    return line;
  }

  Html line(const Group& group) const {
    const Distribution& counts = group.distribution;
    Html values;
    for (const std::string& value : group.values) {
      values.add("{}{}", values.empty() ? "" : " / ", value_name(value));
    }
    Html line = html("\n<tr><th>{}{}<td data-name=Rows>{}", values,
                     counts.unlike_training ? html(" <i>(unlike training)</i>") : Html(),
                     grouped(counts.rows));
    if (total_.blank > 0) line.add("<td data-name=Blank>{}", grouped(counts.blank));
    if (total_.mean)
      line.add("<td data-name=Mean>{}", counts.mean ? html("{:.2f}", *counts.mean) : Html());
    if (counts.blank == counts.rows) return line;
    for (const std::uint32_t index : columns_)
      line.add("{}", share_cell(counts.of(index), model_.classes()[index].label));
    if (columns_.empty()) line.add("<td class=main><ul>{}</ul>", main_labels(counts));
    if (total_.unsure > 0) {
      line.add(R"(<td class=share data-name="{}">{}{})",
               without_label(model_.options().multi_label), percent(counts.unsure_share),
               bar(counts.unsure_share, "muted"));
    }
    return line;
  }

 private:
  Html label(std::uint32_t index) const { return name(model_.classes()[index].label); }

  Html main_labels(const Distribution& counts) const {
    const auto [labels, rest] = counts.main_labels(!model_.options().multi_label);
    Html items;
    for (const LabelShare& one : labels) {
      items.add("<li>{} <b>{}</b>{}", label(one.class_index), percent(one.best()),
                one.estimate ? html(" <small>{}</small>", interval(*one.estimate)) : Html());
    }
    if (rest > 0) items.add("<li><i>the rest</i> <b>{}</b>", percent(rest));
    return items;
  }

  const Distribution& total_;
  const Model& model_;
  std::vector<std::uint32_t> columns_;
};

}  // namespace

Html summary_tiles(const Summary& summary, const Model& model) {
  const Distribution& total = summary.total;
  Html tiles;
  if (total.mean) {
    tiles =
        tile(html("Mean"), html("{:.2f}", *total.mean),
             html("of the {}", summary.no_estimate.empty() ? "estimated labels" : "labels given"));
  }
  std::vector<LabelShare> leading = total.classes;
  std::ranges::stable_sort(leading, std::greater{}, &LabelShare::best);
  leading.resize(std::min<std::size_t>(leading.size(), 2));
  for (const LabelShare& label : leading) {
    if (label.best() == 0) break;
    tiles.add("{}", tile(name(model.classes()[label.class_index].label),
                         html("{}", percent(label.best())),
                         label.estimate ? html("estimated; 95% interval <small>{}</small>",
                                               interval(*label.estimate))
                                        : html("{}", counted(label.rows, "row"))));
  }
  tiles.add("{}", tile(html("Rows"), html("{}", grouped(total.rows)),
                       total.blank > 0
                           ? html("{} blank, and counted apart", grouped(total.blank))
                           : html("by a model of {}", counted(model.classes().size(), "label"))));
  if (total.unsure > 0) {
    tiles.add("{}", tile(html("{}", model.options().multi_label ? "No label" : "Unsure"),
                         html("{}", percent(total.unsure_share)),
                         html("{}", counted(total.unsure, "row"))));
  }
  return html("<dl class=tiles>{}</dl>{}{}{}", tiles, remark("caution", summary.unlike_training),
              remark("note", summary.mix_moved), remark("note", summary.no_estimate));
}

Html distribution_section(std::span<const LabelCount> labels, const Distribution& total,
                          bool multi_label) {
  if (total.rows == 0 || labels.empty()) return {};
  const bool has_estimates = labels[0].estimate.has_value();
  const auto shown = labels.first(std::min(labels.size(), kMostLabels));
  LabelCount others{"", 0, 0};
  double others_estimate = 0;
  for (const LabelCount& label : labels.subspan(shown.size())) {
    others.rows += label.rows;
    others.share += label.share;
    others_estimate += label.estimate ? label.estimate->share : label.share;
  }
  double longest = std::max(others_estimate, has_estimates ? 0 : total.unsure_share);
  for (const LabelCount& label : shown) {
    longest = std::max(longest, label.estimate ? label.estimate->high : label.share);
  }

  Html body;
  const auto add_row = [&](const Html& heading, const Html& picture, const Html& estimate,
                           std::uint64_t rows, const std::string& share) {
    if (has_estimates) {
      body.add("<tr><th>{}<td class=wide><div class=estimate><span>{}</span>{}</div><td>{}<td>{}",
               heading, estimate, picture, grouped(rows), share);
    } else {
      body.add("<tr><th>{}<td class=wide>{}<td>{}<td><b>{}</b>", heading, picture, grouped(rows),
               share);
    }
  };
  for (const auto& [label, rows, share, estimate] : shown) {
    add_row(name(label), share_bar(share, estimate, longest),
            estimate
                ? html("<b>{}</b> <small>{}</small>", percent(estimate->share), interval(*estimate))
                : Html(),
            rows, percent(share));
  }
  if (labels.size() > shown.size()) {
    add_row(html("<i>{}</i>", counted(labels.size() - shown.size(), "other label")),
            bar(others_estimate / longest, "muted"), html("<b>{}</b>", percent(others_estimate)),
            others.rows, percent(others.share));
  }
  if (total.unsure > 0) {
    add_row(html("<i>{}</i>", without_label(multi_label)),
            has_estimates ? Html() : bar(total.unsure_share / longest, "muted"), {}, total.unsure,
            percent(total.unsure_share));
  }
  if (total.blank > 0) add_row(html("<i>blank</i>"), {}, {}, total.blank, "");

  const Html table =
      html("<table><thead><tr><th>Label{}</thead><tbody>{}</tbody></table>",
           has_estimates ? html("<th class=main>Estimated share<th>Rows given<th>Their share")
                         : html("<td><th>Rows<th>Share"),
           body);
  const std::string_view guide =
      has_estimates
          ? "Each label’s estimated share of the rows with text, and its 95% interval. Counting "
            "the "
            "rows that were given a label favours the common ones; the estimate corrects for that. "
            "It assumes that each label is written about as it was in training."
          : "Each label’s share of the rows with text.";
  return section(
      "distribution",
      html("{}", has_estimates ? "How common each label is" : "How the rows were labelled"),
      html("{}{}", guide,
           multi_label
               ? " A row can have several labels, so the shares can add up to more than 100%."
               : ""),
      scrolling("Rows of each label", shown.size(), table));
}

Html groups_section(const Summary& summary, const Model& model, std::string_view column) {
  if (summary.groups.empty()) return {};
  Html columns;
  for (const std::string& one : summary.by) {
    columns.add("{}{}", columns.empty() ? "" : " and ", name(column.empty() ? one : column));
  }
  const GroupTable groups(summary, model);
  const std::vector<const Group*> shown = shown_groups(summary);
  Html table = html("<table><thead>{}</thead><tbody>", groups.heading(columns));
  for (const Group* group : shown) table.add("{}", groups.line(*group));
  table.add("</tbody></table>");

  Html guide = html("{}", summary.no_estimate.empty()
                              ? "The estimated share of each group’s rows with text that has each "
                                "label, and its 95% interval."
                              : "The share of each group’s rows with text that got each label.");
  if (summary.period == Period::week) guide.add(" A week is named by its Monday.");
  if (shown.size() < summary.groups.size()) {
    guide.add(" These are the largest {} of {}.", grouped(shown.size()),
              counted(summary.groups.size(), "group"));
  }
  return section("groups", html("By {}", columns), guide,
                 scrolling("Labels in each group", shown.size(), table));
}

}  // namespace bayesift::report
