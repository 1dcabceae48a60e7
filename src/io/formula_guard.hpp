#pragma once

#include <memory>
#include <string_view>

// In delimited text, an apostrophe before a cell keeps a spreadsheet from running it.

namespace bayesift::io {

class Table;

/// Whether a spreadsheet would run `cell`.
bool is_formula(std::string_view cell);

/// Whether `cell` is a formula behind one apostrophe or more. In text that is marked as ours such a
/// cell is given one more, so that taking one off restores any cell.
bool has_guard(std::string_view cell);

/// Whether the first line of `head` has a column that marks the text as ours.
bool is_marked_as_ours(std::string_view head);

/// The records of `table` with one apostrophe taken off each cell that `has_guard`.
std::unique_ptr<Table> without_guards(std::unique_ptr<Table> table);

}  // namespace bayesift::io
