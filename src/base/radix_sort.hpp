#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "base/memory.hpp"
#include "base/sort.hpp"

namespace bayesift {

/// Sorts by the bits from `low` up to `high`; those above must be equal. Returns the sorted values,
/// which are either in `values` or in `spare`. Values that tie and were in order stay so.
template <class Integer>
std::span<Integer> sort_by_bits(std::span<Integer> values, unsigned low, unsigned high,
                                Buffer<Integer>& spare) {
  constexpr unsigned kMostDigitBits = 12;
  if (values.size() < kFewIntegers) {
    if constexpr (std::is_same_v<Integer, std::uint64_t>) {
      sort_few_integers(values);
    } else {
      std::sort(values.begin(), values.end());
    }
    return values;
  }
  const unsigned widest = std::min<unsigned>(std::bit_width(values.size()), kMostDigitBits);
  const unsigned passes = (high - low + widest - 1) / widest;
  const unsigned bits = (high - low + passes - 1) / passes;
  const std::size_t mask = (std::size_t{1} << bits) - 1;
  std::span<Integer> other(at_least(spare, values.size()), values.size());

  // Each pass counts the digits for the next one as it moves the values.
  std::array<std::uint32_t, 1 << kMostDigitBits> counts;
  std::array<std::uint32_t, 1 << kMostDigitBits> places;
  std::fill_n(counts.begin(), mask + 1, 0);
  for (const Integer value : values) ++counts[value >> low & mask];
  for (unsigned shift = low; shift < high; shift += bits) {
    std::uint32_t total = 0;
    for (std::size_t digit = 0; digit <= mask; ++digit) {
      places[digit] = total;
      total += std::exchange(counts[digit], 0);
    }
    if (shift + bits < high) {
      for (const Integer value : values) {
        other[places[value >> shift & mask]++] = value;
        ++counts[value >> shift >> bits & mask];
      }
    } else {
      for (const Integer value : values) other[places[value >> shift & mask]++] = value;
    }
    std::swap(values, other);
  }
  return values;
}

}  // namespace bayesift
