#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/formats/records.hpp"
#include "io/request.hpp"

namespace bayesift::io {

using Columns = std::vector<std::size_t>;

/// The first rows of a table, column by column.
struct ColumnSample {
  std::vector<std::string> names;
  std::vector<std::vector<std::string_view>> cells = {};
  /// For each column, the first that has its heading. That is itself unless the heading repeats.
  std::vector<std::size_t> originals = {};
  /// The columns from this one on are values nested in the others.
  std::size_t first_nested = 0;
  /// Whether these are all the rows.
  bool is_whole = false;

  std::size_t rows() const { return cells[0].size(); }
};

/// Which columns make up a row.
struct Roles {
  Columns text;
  Columns numeric;
  Columns category;
  Columns labels;
  /// Whether the name of each column of `labels` may be a label, as with --label-columns.
  bool are_labels_named = false;
  std::optional<std::size_t> weight;
  std::optional<std::size_t> vector;
  /// How many numbers the vectors have, if no model or earlier source says.
  std::size_t vector_size = 0;

  bool has(std::size_t column) const;
};

/// Chooses by the options, then by the model's names and labels, the usual names, and the content.
/// Throws UsageError for an option that does not fit, and Unreadable if no choice or several are
/// plausible.
Roles choose_roles(const ColumnSample& sample, const Request& request);

Schema schema_of(const Roles& roles, const ColumnSample& sample);

/// Returns a phrase such as `text from "review", labels from "stars"`.
std::string describe(const Roles& roles, const std::vector<std::string>& names);

}  // namespace bayesift::io
