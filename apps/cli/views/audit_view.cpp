#include <fmt/core.h>

#include <algorithm>

#include "cli/layout.hpp"
#include "cli/views/views.hpp"

namespace bayesift::cli {
namespace {

constexpr std::size_t kEqualRowsListed = 4;

std::string heading(std::string_view finding, std::size_t found, std::size_t top) {
  return found > top ? fmt::format("{} The first {} (--top shows more):\n\n", finding, grouped(top))
                     : fmt::format("{}\n\n", finding);
}

std::string suspect_table(const Audit& audit, const Rows& rows, std::size_t top) {
  const std::size_t found = audit.suspects.size();
  if (found == 0)
    return fmt::format("No label of the {} looks wrong.\n", counted(rows.size(), "row"));
  Table table("><<><");
  table.add({"Row", "Label", "Suggested", "Sure", "Text"});
  for (const Suspect& suspect : std::span(audit.suspects).first(std::min(top, found))) {
    table.add({std::to_string(suspect.row + 1), std::string(rows.labels[suspect.row]),
               suspect.suggested, percent(suspect.confidence, 1),
               std::string(rows.texts[suspect.row])});
  }
  return heading(fmt::format("The other rows suggest another label for {} of {}.", grouped(found),
                             counted(rows.size(), "row")),
                 found, top) +
         table.text();
}

std::string conflict_table(const Audit& audit, const Rows& rows, std::size_t top) {
  const std::size_t found = audit.conflicts.size();
  if (found == 0) return "";
  Table table("<<");
  table.add({"Rows", "Text"});
  for (const auto& equal : std::span(audit.conflicts).first(std::min(top, found))) {
    std::vector<std::string> places;
    for (const std::size_t row : std::span(equal).first(std::min(equal.size(), kEqualRowsListed))) {
      places.push_back(fmt::format("{} ({})", row + 1, rows.labels[row]));
    }
    if (equal.size() > places.size()) places.emplace_back("…");
    table.add({joined(places, ", "), std::string(rows.texts[equal[0]])});
  }
  return heading(fmt::format("\n{} {} under different labels.", counted(found, "text"),
                             found == 1 ? "stands" : "stand"),
                 found, top) +
         table.text();
}

}  // namespace

std::string audit_view(const Audit& audit, const Rows& rows, std::size_t top) {
  return suspect_table(audit, rows, top) + conflict_table(audit, rows, top);
}

}  // namespace bayesift::cli
