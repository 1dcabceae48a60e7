#pragma once

#include <cstdint>
#include <span>

namespace bayesift {

/// Sorts into ascending order with vector instructions.
void sort_integers(std::span<std::uint64_t> values);

}  // namespace bayesift
