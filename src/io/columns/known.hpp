#pragma once

#include <cstddef>

#include "io/columns/roles.hpp"

// What a model tells of the columns of a table that lacks them by name.
namespace bayesift::io {

/// Those of the `free` columns that hold labels of the request's model.
Columns with_known_labels(const ColumnSample& sample, Columns free, const Request& request);

std::size_t count_known_labels(const ColumnSample& sample, std::size_t column,
                               const Request& request);

/// Whether a column may stand in for the text of a model, which the table lacks by name.
bool may_replace_text(const ColumnSample& sample, std::size_t column, const Schema& schema);

}  // namespace bayesift::io
