#pragma once

#include <span>

#include "count/counts.hpp"
#include "count/row_buffer.hpp"

namespace bayesift {

/// Counts the rows of `buffers`, which can then only restart.
Counts count_buffers(std::span<RowBuffer* const> buffers, const Options& options,
                     const MemoryAllowance& allowance, const Execution& execution);

}  // namespace bayesift
