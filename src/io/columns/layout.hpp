#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/string_map.hpp"
#include "io/formats/table.hpp"

namespace bayesift::io {

/// The columns of a table, and how a record's cells fall into them.
class Layout {
 public:
  /// Of a table whose first rows are `body`, after the `header` if it has one.
  static Layout of_rows(const Shape& shape, std::optional<Cells> header,
                        std::span<const Cells> body);
  /// Makes the layout of records that have these keys.
  static Layout of_keys(Cells keys);
  static Layout of_names(std::vector<std::string> names);

  /// A column whose cells are values inside the JSON of another.
  struct Nested {
    std::size_t column;
    std::size_t parent;
    std::string path;
  };
  void add_nested(const std::string& name, std::size_t parent, const std::string& path);
  const std::vector<Nested>& nested() const { return nested_; }

  /// The names are trimmed, not empty, and all different. The nested columns come last.
  const std::vector<std::string>& names() const { return names_; }
  /// The number of columns, not counting the nested ones.
  std::size_t width() const { return originals_.size(); }
  /// For each column, the first that has its heading.
  const std::vector<std::size_t>& originals() const { return originals_; }
  /// How many columns, from the left, the file itself names.
  std::size_t named_width() const { return named_width_; }

  /// What is wrong with a record that is not blank, if anything is.
  std::optional<std::string> problem_of(const Records& records, const Record& record) const {
    if (record.fault != nullptr) return record.fault;
    if (record.size == width() || !records.keys.empty()) return std::nullopt;
    return misfit(records.of(record));
  }
  /// The column of the cell at `position` in a record.
  std::optional<std::size_t> column_of(const Records& records, const Record& record,
                                       std::size_t position) const {
    if (!records.keys.empty())
      return find_key(records.keys[record.first_cell + position], position);
    return position < width() ? std::optional(position) : std::nullopt;
  }

 private:
  std::optional<std::string> misfit(Cells cells) const;
  std::optional<std::size_t> find_key(std::string_view key, std::size_t position) const;

  std::vector<std::string> names_;
  std::vector<std::size_t> originals_;
  std::vector<Nested> nested_;
  std::size_t named_width_ = 0;
  /// The width with the empty columns that follow the table, as spreadsheets export them.
  std::size_t spare_width_ = 0;
  bool is_ragged_ = false;
  StringMap<std::size_t> key_columns_;
};

}  // namespace bayesift::io
