#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "bayesift/table_writer.hpp"
#include "cli/views/views.hpp"

namespace bayesift::cli {
namespace {

std::string figure(double share) { return fmt::format("{:.6g}", share); }

std::vector<std::string> figures_of(const Distribution& counts, const LabelShare& label) {
  const ShareEstimate estimate = label.estimate.value_or(ShareEstimate{});
  const auto if_estimated = [&](double share) { return label.estimate ? figure(share) : ""; };
  return {if_estimated(estimate.share), if_estimated(estimate.low),   if_estimated(estimate.high),
          std::to_string(label.rows),   figure(label.share),          std::to_string(counts.rows),
          std::to_string(counts.blank), std::to_string(counts.unsure)};
}

}  // namespace

void write_summary_table(const Model& model, const Summary& summary, Sink sink,
                         const OutputOptions& options) {
  std::vector<std::string> columns{"label", "estimate", "low",   "high",  "rows",
                                   "share", "all_rows", "blank", "unsure"};
  for (auto name = summary.by.rbegin(); name != summary.by.rend(); ++name) {
    columns.insert(columns.begin(), std::ranges::count(columns, *name) ? "input_" + *name : *name);
  }
  TableWriter writer(std::move(sink), std::move(columns), options);
  const auto add = [&](std::span<const std::string> values, const Distribution& counts) {
    // A group in which no label was given still has a line, for its blank and unsure rows.
    for (std::size_t at = 0; at < std::max<std::size_t>(counts.classes.size(), 1); ++at) {
      const bool has_label = at < counts.classes.size();
      const LabelShare label = has_label ? counts.classes[at] : LabelShare{0, 0, 0};
      std::vector<TableCell> cells;
      for (const std::string& value : values) cells.push_back({value});
      cells.push_back({has_label ? model.classes()[label.class_index].label : std::string_view()});
      const std::vector<std::string> figures = figures_of(counts, label);
      for (const std::string& text : figures) {
        cells.push_back({text, text.empty() ? CellType::string : CellType::number});
      }
      writer.add(cells);
    }
  };
  if (summary.by.empty()) add({}, summary.total);
  for (const Group& group : summary.groups) add(group.values, group.distribution);
  writer.finish();
}

}  // namespace bayesift::cli
