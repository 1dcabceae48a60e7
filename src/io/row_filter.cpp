#include "io/row_filter.hpp"

#include <fmt/core.h>

#include "base/strings.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/spelling.hpp"
#include "io/columns/names.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

/// An empty list is as empty as an empty cell.
std::string_view comparable(std::string_view cell, std::string& room) {
  cell = spelled(cell, room);
  return cell == "[]" || cell == "{}" ? std::string_view{} : cell;
}

}  // namespace

Condition::Condition(std::string_view text) {
  const std::size_t sign = text.find('=');
  std::string_view name = text.substr(0, sign);
  is_negated = name.ends_with('!');
  column = trim(name.substr(0, name.size() - (is_negated ? 1 : 0)));
  // "a>=1" and "a==1" would otherwise match no row, or every row.
  if (sign == text.npos || column.empty() || name.ends_with('<') || name.ends_with('>') ||
      text.substr(sign).starts_with("==")) {
    throw UsageError(
        fmt::format("--where takes COLUMN=VALUE or COLUMN!=VALUE, not {}.", in_quotes(text)));
  }
  std::string room;
  value = comparable(text.substr(sign + 1), room);
}

RowFilter::RowFilter(std::span<const std::string> where, std::span<const std::string> names) {
  for (const std::string& text : where) {
    const Condition condition(text);
    const std::size_t column = find_column(names, condition.column, "where");
    auto test = std::ranges::find_if(tests_, [&](const Test& one) {
      return one.column == column && one.is_negated == condition.is_negated;
    });
    if (test == tests_.end()) test = tests_.insert(test, {column, condition.is_negated, {}});
    test->values.push_back(condition.value);
  }
}

bool RowFilter::Test::passes(std::string_view cell) const {
  std::string room;
  return (std::ranges::find(values, comparable(cell, room)) != values.end()) != is_negated;
}

}  // namespace bayesift::io
