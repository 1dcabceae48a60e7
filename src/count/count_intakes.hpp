#pragma once

#include <span>

#include "count/counts.hpp"
#include "count/intake.hpp"

namespace bayesift {

/// Counts the rows of `intakes`, which can then only restart.
Counts count_intakes(std::span<Intake* const> intakes, const Options& options,
                     const MemoryAllowance& allowance, const Execution& execution);

}  // namespace bayesift
