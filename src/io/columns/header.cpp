#include "io/columns/header.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "io/columns/names.hpp"
#include "io/columns/profile.hpp"

namespace bayesift::io {
namespace {

using RowList = std::span<const Cells>;

std::size_t count_filled(Cells row) { return row.size() - std::ranges::count_if(row, is_blank); }

/// The cells of a column below the first of `rows`, but for copies of that row.
std::vector<std::string_view> cells_below(RowList rows, std::size_t column) {
  std::vector<std::string_view> cells;
  for (const Cells row : rows.subspan(1)) {
    if (column < row.size() && !std::ranges::equal(row, rows[0])) {
      cells.push_back(trim(row[column]));
    }
  }
  return cells;
}

bool has_value(Cells cells, std::string_view value) {
  return std::ranges::find(cells, trim(value)) != cells.end();
}

/// How many known names the first of `rows` has. A word that recurs below it is a value.
std::size_t count_names(RowList rows, const KnownNames& known) {
  std::size_t names = 0;
  for (std::size_t column = 0; column < rows[0].size() && names < 2; ++column) {
    const std::string_view cell = rows[0][column];
    if (known.has(cell) && (known.is_input(cell) || !has_value(cells_below(rows, column), cell))) {
      ++names;
    }
  }
  return names;
}

/// Whether rows[index] is where a table could start: what is above it is narrower, or set apart.
bool follows_title(RowList rows, std::size_t index) {
  const std::size_t filled = count_filled(rows[index]);
  const auto is_narrower = [&](Cells row) { return count_filled(row) < filled; };
  return std::ranges::all_of(rows.first(index), is_narrower) ||
         (filled > 1 && are_blank(rows[index - 1]));
}

/// The first row that is as wide as the table, and not one of a few that stand apart above it.
std::size_t first_full_row(RowList rows) {
  const std::size_t width = usual_width(rows);
  const RowList top = rows.first(std::min(rows.size(), kMaxTitleRows));
  std::size_t fullest = 0;
  for (const Cells row : top) {
    if (row.size() == width) fullest = std::max(fullest, count_filled(row));
  }
  const auto is_full = [&](Cells row) {
    return row.size() + 1 >= width && count_filled(row) >= std::min<std::size_t>(fullest, 2) &&
           2 * count_filled(row) > fullest;
  };
  const auto found = std::ranges::find_if(top, is_full);
  return found == top.end() ? 0 : found - top.begin();
}

/// pandas names columns 0, 1, 2 when they have no names.
bool counts_columns(RowList rows) {
  const Cells first = rows[0].subspan(rows[0].size() > 2 && rows[0][0].empty() ? 1 : 0);
  for (std::size_t column = 0; column < first.size(); ++column) {
    if (first[column] != std::to_string(column)) return false;
  }
  return first.size() > 1;
}

/// Whether the first of `rows` is unlike the rest in the way that names are.
bool differs_from_body(RowList rows) {
  if (counts_columns(rows)) return true;
  bool word_over_numbers = false;
  bool new_among_few = false;
  bool short_over_long = false;
  bool all_short = true;
  for (std::size_t column = 0; column < std::min<std::size_t>(rows[0].size(), 64); ++column) {
    const Profile top(rows[0].subspan(column, 1));
    const std::vector<std::string_view> below = cells_below(rows, column);
    const Profile body(below);
    if (top.filled == 0 || body.filled == 0) continue;
    if (has_value(below, rows[0][column]) || (top.is_numeric && body.is_numeric)) return false;
    word_over_numbers |= body.is_numeric && !top.is_digits;
    new_among_few |= body.repeats();
    short_over_long |= body.bytes > 2 * top.bytes || body.filled >= 10 * body.distinct;
    all_short &= top.words <= 4 && top.bytes <= 40;
  }
  return word_over_numbers || (new_among_few && short_over_long && all_short);
}

/// Whether a row with one known name is the header, and not a title or data.
bool one_name_suffices(RowList rows, std::size_t index, const KnownNames& known) {
  const Cells row = rows[index];
  const bool is_expected =
      std::ranges::any_of(row, [&](auto cell) { return known.is_input(cell); });
  if (!is_expected) {
    if (filled_width(row) < 2 && usual_width(rows) > 1) return false;
    if (std::ranges::any_of(row, [](auto cell) { return cell.size() > 48; })) return false;
  }
  if (is_expected && index > 1 && are_blank(rows[index - 1])) return true;
  // One row may stand above the names to group them.
  return follows_title(rows, index) ||
         (index == 1 && row.size() > 1 && differs_from_body(rows.subspan(1)));
}

std::optional<std::size_t> find_by_names(RowList rows, const Request& request) {
  const KnownNames known(request);
  std::optional<std::size_t> found;
  for (std::size_t index = 0; index < std::min(rows.size(), kMaxTitleRows); ++index) {
    const std::size_t names = count_names(rows.subspan(index), known);
    if (names > 1) return index;
    if (names == 0 || !one_name_suffices(rows, index, known)) continue;
    // A title may be such a word too, but a fuller row then follows it.
    if (!found || (count_filled(rows[*found]) == 1 && count_filled(rows[index]) > 1)) found = index;
  }
  return found;
}

std::optional<std::size_t> guess_header(RowList rows, const Request& request) {
  if (request.input.header == false || std::ranges::all_of(rows, are_blank)) return std::nullopt;
  if (const auto named = find_by_names(rows, request)) return named;
  const std::size_t first = first_full_row(rows);
  if (request.input.header == true) return first;
  if (usual_width(rows) == 1) return std::nullopt;
  if (differs_from_body(rows.subspan(first))) return first;
  // Details such as "Exported by,Ann" may be as wide as the table, but a blank row ends them.
  for (std::size_t index = first + 2; index < std::min(rows.size(), kMaxTitleRows); ++index) {
    if (!are_blank(rows[index - 1]) || are_blank(rows[index])) continue;
    if (differs_from_body(rows.subspan(index))) return index;
    break;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::size_t> find_header(RowList rows, const Request& request) {
  const auto header = guess_header(rows, request);
  if (!header || request.input.header == true || counts_columns(rows.subspan(*header)))
    return header;
  const KnownNames known(request);
  const auto is_label = [&](auto cell) {
    return !known.is_sought(cell) && is_known_label(cell, request);
  };
  const bool is_data =
      std::ranges::any_of(rows[*header], is_label) && count_names(rows.subspan(*header), known) < 2;
  return is_data ? std::nullopt : header;
}

}  // namespace bayesift::io
