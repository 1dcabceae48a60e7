#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/input.hpp"
#include "bayesift/options.hpp"
#include "bayesift/spelling.hpp"

/// How a Reader reads single cells, for front ends whose rows come from elsewhere.
namespace bayesift {

/// The number in `cell`, written in any of the ways that docs/input.md lists, or NaN if the cell
/// says that it is missing. Throws DataError, which names `column`, if it is neither.
double number_in(std::string_view cell, std::string_view column);

/// The labels in one cell of Rows::labels. They point into it.
std::vector<std::string_view> split_labels(std::string_view cell, const Options& options);
/// The cell of Rows::labels for `labels`, which may hold the separator.
std::string join_labels(std::span<const std::string> labels, const Options& options);

/// Some columns of a table in memory. A cell that is a list or a dictionary is given as JSON.
struct CellColumns {
  std::vector<std::string> names;
  std::vector<std::vector<std::string>> cells;
};

struct LabelCells {
  /// There is a cell for each row, as Rows::labels has it. They end before the first bad row.
  std::vector<std::string> cells;
  /// What is wrong with that row, if there is one.
  std::string problem;
  /// Whether they are for Options::multi_label, as asked or because a new model needs it.
  bool multi_label = false;
  std::vector<std::string> notes;
};

/// The labels in `columns`, which are those of InputOptions::label_columns if `are_named`. `model`
/// may be null. Throws DataError if labels look as if they were joined.
LabelCells read_labels(const CellColumns& columns, bool are_named, const InputOptions& input,
                       const Options& options, const Model* model);

/// The columns that InputOptions::where reads, and whether each of their rows meets it.
std::vector<std::string> columns_of_conditions(const InputOptions& input);
std::vector<bool> meet_conditions(const CellColumns& columns, const InputOptions& input);

/// The columns that a Reader of labelled rows would take from `source`, for a new model or for
/// `model`. Columns that share the labels' heading are all in Schema::label_columns. Throws as
/// opening a Reader does, and also where that would pass over some rows unasked.
Schema choose_columns(const Source& source, const InputOptions& input, const Options& options,
                      const Model* model);

/// The index in `names` of the column `name`, exactly or else in another letter case.
std::optional<std::size_t> find_column_name(std::span<const std::string> names,
                                            std::string_view name);

/// The index of the one of `names` that most plainly says that its column holds labels, if any
/// does.
std::optional<std::size_t> find_label_heading(std::span<const std::string> names);

/// The JSON text of the value that `path`, such as "data.text", names in the valid JSON `json`.
std::optional<std::string> nested_json(std::string_view json, std::string_view path);

/// Whether `path` is an e-mail message, a mailbox, or a folder of those. A Reader refuses them.
bool holds_mail(const std::filesystem::path& path);

}  // namespace bayesift
