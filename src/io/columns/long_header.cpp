#include "io/columns/long_header.hpp"

#include <algorithm>
#include <string>

#include "io/columns/names.hpp"
#include "io/columns/profile.hpp"

namespace bayesift::io {
namespace {

/// Without its case and spaces, by which "Start Date" differs from "StartDate".
std::string squeezed(std::string_view name) {
  std::string letters = fold_case(name.substr(0, character_start(name, 64)));
  std::erase(letters, ' ');
  return letters;
}

/// Whether a cell says what its column holds, which the cells `below` it do.
bool is_heading(std::string_view cell, const std::string& name, Cells below) {
  const auto is_figure = [](std::string_view one) { return has_digit(one) && one.size() <= 32; };
  return (!has_digit(cell) && std::ranges::all_of(below, is_figure) && Profile(below).is_digits) ||
         (cell != name && squeezed(cell) == squeezed(name)) || cell.ends_with("Response");
}

}  // namespace

std::optional<QualtricsHeader> find_qualtrics_header(std::span<const Cells> rows) {
  const auto is_import_id = [](std::string_view cell) {
    return cell.starts_with('{') && cell.substr(1, 10).find("ImportId") == 1;
  };
  for (std::size_t last = 1; last < std::min(rows.size(), kMaxTitleRows); ++last) {
    if (!std::ranges::any_of(rows[last], is_import_id)) continue;
    // The names and the questions are above the ids, though one of the two may have been deleted.
    QualtricsHeader header{last, 0};
    for (std::size_t above = last; above-- > 0 && header.added_rows < 2;) {
      if (2 * count_filled(rows[above]) > count_filled(rows[last]))
        header = {above, header.added_rows + 1};
    }
    if (header.added_rows > 0) return header;
  }
  return std::nullopt;
}

std::size_t count_heading_rows(const ColumnSample& sample, std::size_t label_column) {
  constexpr std::size_t kMost = 3;
  const Cells labels = sample.cells[label_column];
  if (labels.size() < 2 * kMost) return 0;
  const Profile body(labels.subspan(kMost));
  const auto has_heading = [&](std::size_t row) {
    for (std::size_t column = 0; column < sample.first_nested; ++column) {
      const Cells cells = sample.cells[column];
      if (is_heading(trim(cells[row]), sample.names[column], cells.subspan(kMost))) return true;
    }
    return labels[row].ends_with('?') || Profile(labels.subspan(row, 1)).words >= body.words + 2;
  };
  std::size_t rows = 0;
  while (rows < kMost && body.repeats() && !is_blank(labels[rows]) &&
         trim(labels[rows]) != sample.names[label_column] &&
         !has_value(labels.subspan(rows + 1), labels[rows]) && has_heading(rows))
    ++rows;
  return rows;
}

}  // namespace bayesift::io
