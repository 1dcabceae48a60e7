#pragma once

#include <cstddef>
#include <vector>

#include "io/columns/roles.hpp"

namespace bayesift::io {

using Columns = std::vector<std::size_t>;

// Each gives those of the `free` columns that plausibly have the role. One is a clear answer.
Columns guess_text(const ColumnSample& sample, const Columns& free);
Columns guess_label(const ColumnSample& sample, const Columns& free);
/// By the labels of the request's model.
Columns with_known_labels(const ColumnSample& sample, Columns free, const Request& request);

std::size_t count_known_labels(const ColumnSample& sample, std::size_t column,
                               const Request& request);

/// Whether a column may stand in for the text of a model, which the table lacks by name.
bool may_replace_text(const ColumnSample& sample, std::size_t column, const Schema& schema);

/// Whether a column says if each row's label was accepted, rejected or ignored, as Prodigy's does.
bool holds_verdicts(const ColumnSample& sample, std::size_t column);

}  // namespace bayesift::io
