#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace bayesift::labelling {

/// Picks up to `count` of `texts`, as indices. Each in turn is the one that is most like the others
/// where neither a `known` text nor an earlier pick is: greedy facility location, on the cosines of
/// rarity-weighted words. Only the first `candidates` can be picked. Each text counts by its
/// weight.
std::vector<std::size_t> pick_covering(std::span<const std::string_view> texts,
                                       std::span<const double> weights, std::size_t candidates,
                                       std::span<const std::string_view> known, std::size_t count);

}  // namespace bayesift::labelling
