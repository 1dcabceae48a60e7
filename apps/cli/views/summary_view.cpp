#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "bayesift/output.hpp"
#include "cli/layout.hpp"
#include "cli/views/views.hpp"

namespace bayesift::cli {
namespace {

constexpr std::size_t kBarWidth = 24;
/// A chart of more classes leaves out those that no row was given.
constexpr std::size_t kFewClasses = 20;

/// Adds a line for each label. The first begins with `name`.
void chart(Table& table, std::string name, const Model& model, const Distribution& distribution) {
  const auto add = [&](const std::string& label, std::uint64_t rows) {
    const double share = static_cast<double>(rows) /
                         static_cast<double>(std::max<std::uint64_t>(distribution.rows, 1));
    table.add(
        {std::exchange(name, {}), label, grouped(rows), percent(share, 1), bar(share, kBarWidth)});
  };
  std::vector<LabelShare> shares = distribution.classes;
  if (model.classes().size() > kFewClasses) {
    std::erase_if(shares, [](const LabelShare& share) { return share.rows == 0; });
  }
  for (const LabelShare& share : shares) add(model.classes()[share.class_index].label, share.rows);
  if (distribution.unsure > 0) add("(unsure)", distribution.unsure);
}

}  // namespace

std::string summary_view(const Model& model, const Summary& summary,
                         std::string_view group_column) {
  Table total("<<>><");
  chart(total, "", model, summary.total);
  std::string text = counted(summary.total.rows, "row") + '\n' + total.text();
  if (summary.groups.empty()) return text;

  // Groups are easiest to compare with their labels in one order.
  std::vector<std::size_t> places(model.classes().size());
  std::size_t place = 0;
  for (const LabelShare& share : summary.total.classes) places[share.class_index] = place++;
  Table groups("<<>><");
  for (Group group : summary.groups) {
    std::ranges::sort(group.distribution.classes, {},
                      [&](const LabelShare& share) { return places[share.class_index]; });
    chart(groups, group.value.empty() ? "(empty)" : group.value, model, group.distribution);
  }
  return fmt::format("{}\nBy {}\n{}", text, printable(group_column), groups.text());
}

}  // namespace bayesift::cli
