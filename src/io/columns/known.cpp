#include "io/columns/known.hpp"

#include <algorithm>

#include "io/columns/names.hpp"
#include "io/columns/profile.hpp"
#include "io/labels/label_parser.hpp"

namespace bayesift::io {

std::size_t count_known_labels(const ColumnSample& sample, std::size_t column,
                               const Request& request) {
  return std::ranges::count_if(sample.cells[column],
                               [&](auto cell) { return is_known_label(cell, request); });
}

Columns with_known_labels(const ColumnSample& sample, Columns free, const Request& request) {
  std::erase_if(free, [&](std::size_t column) {
    const Profile cells(sample.cells[column]);
    const std::string& name = sample.names[column];
    const std::size_t known = count_known_labels(sample, column, request);
    // A column of another name may hold 0 and 1, or 1 to 5, by chance.
    const bool is_other = !is_numbered_name(name) && label_hint(name) < Hint::usual;
    return known == 0 || (is_other && cells.is_numeric) ||
           (2 * known < cells.filled && (is_other || cells.is_numeric || cells.is_prose()));
  });
  if (free.size() > 1)
    std::erase_if(free, [&](auto column) { return is_answer_name(sample.names[column]); });
  return free;
}

bool may_replace_text(const ColumnSample& sample, std::size_t column, const Schema& schema) {
  const std::string& name = sample.names[column];
  const bool is_named = !is_numbered_name(name);
  if (is_named && name == schema.label) return false;
  if (sample.names.size() == 1 || text_hint(name) != Hint::none) return true;
  const Profile cells(sample.cells[column]);
  if (!is_named) return cells.is_prose() || cells.filled <= 10 * cells.distinct;
  return !is_thing_name(name) && ((cells.is_prose() && cells.words >= 2.5) || name.ends_with('?'));
}

}  // namespace bayesift::io
