#pragma once

#include <cstddef>

#include "io/columns/roles.hpp"

namespace bayesift::io {

// Each gives those of the `free` columns that plausibly have the role. One is a clear answer.
Columns guess_text(const ColumnSample& sample, const Columns& free);
Columns guess_label(const ColumnSample& sample, const Columns& free);

/// Whether a column says if each row's label was accepted, rejected or ignored, as Prodigy's does.
bool holds_verdicts(const ColumnSample& sample, std::size_t column);

}  // namespace bayesift::io
