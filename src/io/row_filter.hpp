#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bayesift::io {

/// One item of InputOptions::where.
struct Condition {
  /// Throws UsageError if `text` is not COLUMN=VALUE or COLUMN!=VALUE.
  explicit Condition(std::string_view text);

  std::string column;
  bool is_negated;
  std::string value;
};

/// Tells the rows that meet some conditions. Of several values that one column is to have, any
/// will do; otherwise all the conditions must hold.
class RowFilter {
 public:
  RowFilter() = default;
  /// Throws UsageError for a column that is not among `names`.
  RowFilter(std::span<const std::string> where, std::span<const std::string> names);

  bool is_empty() const { return tests_.empty(); }
  bool reads(std::size_t column) const {
    return std::ranges::count(tests_, column, &Test::column) > 0;
  }

  /// `cell(column)` gives a cell of the row.
  template <class Cell>
  bool keeps(Cell cell) const {
    return std::ranges::all_of(tests_,
                               [&](const Test& test) { return test.passes(cell(test.column)); });
  }

 private:
  struct Test {
    std::size_t column;
    bool is_negated;
    std::vector<std::string> values;

    bool passes(std::string_view cell) const;
  };

  std::vector<Test> tests_;
};

}  // namespace bayesift::io
