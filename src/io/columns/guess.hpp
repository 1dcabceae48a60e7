#pragma once

#include <cstddef>
#include <vector>

#include "io/columns/roles.hpp"

namespace bayesift::io {

// Each gives those of the `free` columns that plausibly have the role. One is a clear answer.
std::vector<std::size_t> guess_text(const ColumnSample& sample,
                                    const std::vector<std::size_t>& free);
std::vector<std::size_t> guess_label(const ColumnSample& sample,
                                     const std::vector<std::size_t>& free);

}  // namespace bayesift::io
