#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/memory.hpp"
#include "bayesift/execution.hpp"

namespace bayesift {

/// A MinHash of the triples of a text: two texts agree in each place about as often as a triple of
/// either is in both.
using Sketch = std::array<std::uint32_t, 8>;

/// The text must have three tokens or more.
Sketch sketch_of(std::span<const std::uint32_t> text);

/// For each of `texts`, the index of the first in its cluster of near-copies. Two texts are
/// near-copies if most pairs of words of the shorter are in the longer, and are much of that. They
/// are found through their sketches, so a few are missed.
Buffer<std::uint32_t> cluster_near_copies(std::span<const std::span<const std::uint32_t>> texts,
                                          const Execution& execution);

}  // namespace bayesift
