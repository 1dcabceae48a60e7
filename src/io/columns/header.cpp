#include "io/columns/header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/word_lists.hpp"
#include "io/columns/names.hpp"
#include "io/columns/profile.hpp"
#include "io/labels/label_parser.hpp"
#include "io/limits.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

using RowList = std::span<const Cells>;

/// What the first of some rows is.
enum class Top { data, doubtful, header };

constexpr std::string_view kUsualClasses =
    "positive negative neutral pos neg ham good bad yes no true false";

bool is_capitalised(std::string_view cell) {
  return !cell.empty() && cell[0] >= 'A' && cell[0] <= 'Z';
}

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

/// How many known names the first of `rows` has. A word that recurs below it is a value.
std::size_t count_names(RowList rows, const KnownNames& known) {
  std::size_t names = 0;
  for (std::size_t column = 0; column < rows[0].size() && names < 2; ++column) {
    const std::string_view cell = rows[0][column];
    if (known.has(cell) &&
        (known.is_input(cell) || std::ranges::count(cells_below(rows, column), trim(cell)) == 0)) {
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

/// Whether the first of `rows` is unlike the rest in the way that names are. Failing a word over
/// numbers, it has a new value over few. That may as well be a text's rare label, and then only a
/// capital letter speaks for a heading.
Top judge_top(RowList rows) {
  if (counts_columns(rows)) return Top::header;
  bool word_over_digits = false;
  bool new_among_few = false;
  bool has_capital = false;
  bool has_odd_capital = false;
  bool short_over_long = false;
  bool has_phrase = false;
  bool has_sentence = false;
  for (std::size_t column = 0; column < std::min<std::size_t>(rows[0].size(), 64); ++column) {
    const std::string_view cell = trim(rows[0][column]);
    const Profile top({&cell, 1});
    const std::vector<std::string_view> below = cells_below(rows, column);
    const Profile body(below);
    if (top.filled == 0 || body.filled == 0) continue;
    if (has_value(below, cell) || (top.is_numeric && body.is_numeric)) return Top::data;
    if (!body.is_numeric && is_among(fold_case(cell), kUsualClasses)) return Top::data;
    word_over_digits |=
        body.is_numeric ? !top.is_digits : body.is_digits && body.words < 3 && !has_digit(cell);
    new_among_few |= body.repeats();
    has_capital |= body.repeats() && is_capitalised(cell);
    has_odd_capital |=
        body.repeats() && is_capitalised(cell) && std::ranges::none_of(below, is_capitalised);
    short_over_long |= body.bytes > 2 * top.bytes || body.filled >= 10 * body.distinct;
    has_phrase |= cell.find(' ') != cell.npos && !body.repeats() && text_hint(cell) == Hint::none;
    has_sentence |= top.words > 4 || top.bytes > 40;
  }
  if (word_over_digits) return Top::header;
  if (!new_among_few || !short_over_long) return Top::data;
  if (has_sentence) return has_phrase && has_odd_capital ? Top::doubtful : Top::data;
  return has_phrase && !has_capital ? Top::doubtful : Top::header;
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
         (index == 1 && row.size() > 1 && judge_top(rows.subspan(1)) == Top::header);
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

/// A row with a label of the model is data, unless it has several names too, or heads other rows
/// with the name of the model's text.
bool has_known_label(RowList rows, const Request& request) {
  const KnownNames known(request);
  const auto is_label = [&](auto cell) {
    return !known.is_sought(cell) && is_known_label(cell, request);
  };
  const auto is_input = [&](auto cell) { return known.is_input(cell); };
  const bool heads_rows = !request.labelled || !std::ranges::all_of(rows.subspan(1), are_blank);
  return !request.input.header && std::ranges::any_of(rows[0], is_label) && !counts_columns(rows) &&
         count_names(rows, known) < 2 && !(heads_rows && std::ranges::any_of(rows[0], is_input));
}

/// Drops the case and the spaces of a name, so that "Start Date" equals "StartDate".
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

std::optional<std::size_t> find_header(RowList rows, const Request& request) {
  const InputOptions& input = request.input;
  if (input.header == false || std::ranges::all_of(rows, are_blank)) return std::nullopt;
  const auto named = find_by_names(rows, request);
  const std::size_t first = named.value_or(first_full_row(rows));
  if (has_known_label(rows.subspan(first), request)) return std::nullopt;
  if (named || input.header == true || input.skip_rows > 0) return first;
  if (usual_width(rows) == 1) return std::nullopt;
  const Top top = judge_top(rows.subspan(first));
  if (top == Top::doubtful && request.has_label_cells()) {
    const std::vector<std::string> cells(rows[first].begin(), rows[first].end());
    throw Unreadable(
        fmt::format("the first row, {}, could be the header or data. Add --header or --no-header.",
                    listed(cells)));
  }
  if (top != Top::data) return first;
  // Details such as "Exported by,Ann" may be as wide as the table, but a blank row ends them.
  for (std::size_t index = first + 2; index < std::min(rows.size(), kMaxTitleRows); ++index) {
    if (!are_blank(rows[index - 1]) || are_blank(rows[index])) continue;
    if (judge_top(rows.subspan(index)) == Top::header) return index;
    break;
  }
  return std::nullopt;
}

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
