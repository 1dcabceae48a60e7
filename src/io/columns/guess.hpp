#pragma once

#include <cstddef>
#include <string_view>

#include "io/columns/names.hpp"
#include "io/columns/roles.hpp"

namespace bayesift::io {

/// Returns those of the `columns` that are called "text" or "label", whichever `hint` looks for.
/// Such a name settles the matter before any content is looked at.
Columns with_certain_name(const ColumnSample& sample, Columns columns,
                          Hint (*hint)(std::string_view));

// Each gives those of the `free` columns that plausibly have the role. One is a clear answer.
Columns guess_text(const ColumnSample& sample, const Columns& free);
Columns guess_label(const ColumnSample& sample, const Columns& free);

/// Whether a column says if each row's label was accepted, rejected or ignored, as Prodigy's does.
bool holds_verdicts(const ColumnSample& sample, std::size_t column);

// These go by what a model knows, for a table that lacks the model's columns by name.

/// Returns those of the `free` columns that hold labels of the request's model.
Columns with_known_labels(const ColumnSample& sample, Columns free, const Request& request);
std::size_t count_known_labels(const ColumnSample& sample, std::size_t column,
                               const Request& request);
/// Whether a column may stand in for the model's text.
bool may_replace_text(const ColumnSample& sample, std::size_t column, const Schema& schema);

}  // namespace bayesift::io
