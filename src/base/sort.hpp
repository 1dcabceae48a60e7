#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace bayesift {

inline constexpr std::size_t kFewIntegers = 192;

/// Sorts fewer than kFewIntegers values.
void sort_few_integers(std::span<std::uint64_t> values);

}  // namespace bayesift
