#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/execution.hpp"
#include "bayesift/input.hpp"
#include "bayesift/rows.hpp"
#include "labelling/folder.hpp"
#include "labelling/record.hpp"

/// The rows being labelled. Whatever format they came in, the folder keeps them as CSV, so that
/// their numbers never change.
namespace bayesift::labelling {

/// What labelling needs of the rows, in memory.
struct Table {
  Dataset texts;
  /// For each row, the labels that the user's file gave it.
  std::vector<std::optional<LabelIds>> given;
  /// The rows that have text, shuffled. Any leading part is a random sample.
  std::vector<Row> order;

  std::string_view text(Row row) const { return texts.rows().texts[row]; }
};

/// A user's file, ready to be saved.
struct Import {
  Record record;
  std::string rows_csv;
  /// What the user should hear of, a line each.
  std::vector<std::string> notes;
};

/// Reads `source`, which is no pipe, with the labels in the columns that `input` names, if it names
/// any. Throws as a Reader does. Of the options, those on several labels a row apply.
Import import_rows(const Source& source, const InputOptions& input, const Options& options);

/// Throws DataError if the folder's rows are not those that `record` tells of.
Table load_table(const Folder& folder, const Record& record);

/// How a Reader reads the folder's rows, with their texts.
InputOptions rows_input(const Layout& layout);

/// Visits the rows in order, each with its cells in the user's columns. Throws as `load_table`
/// does.
void for_each_row(const Folder& folder, const Layout& layout,
                  const std::function<void(Row, std::span<const std::string_view>)>& visit);

}  // namespace bayesift::labelling
