#include "base/sort.hpp"

#include <algorithm>
#include <array>

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/sort.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bayesift::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A value's place is the number of lower ones. For so few, comparing every pair with vectors takes
/// less time than the wrong guesses of a sort that branches.
void sort_by_ranks(std::span<std::uint64_t> values) {
  constexpr hn::CappedTag<std::int64_t, 8> d;
  if (hn::Lanes(d) < 4) return std::sort(values.begin(), values.end());
  // Every instruction set can compare signed integers.
  constexpr std::uint64_t kSign = 1ULL << 63;
  alignas(64) std::array<std::int64_t, kFewIntegers + 16> keys;
  alignas(64) std::array<std::int64_t, kFewIntegers + 16> ranks;
  const std::size_t size = values.size();
  for (std::size_t i = 0; i < size; ++i) keys[i] = static_cast<std::int64_t>(values[i] ^ kSign);
  std::fill_n(&keys[size], 2 * hn::Lanes(d), 0);
  for (std::size_t i = 0; i < size; i += 2 * hn::Lanes(d)) {
    const auto low = hn::Load(d, &keys[i]);
    const auto high = hn::Load(d, &keys[i + hn::Lanes(d)]);
    auto low_ranks = hn::Zero(d);
    auto high_ranks = hn::Zero(d);
    for (std::size_t other = 0; other < size; ++other) {
      const auto key = hn::Set(d, keys[other]);
      low_ranks = hn::Sub(low_ranks, hn::VecFromMask(d, hn::Lt(key, low)));
      high_ranks = hn::Sub(high_ranks, hn::VecFromMask(d, hn::Lt(key, high)));
    }
    hn::Store(low_ranks, d, &ranks[i]);
    hn::Store(high_ranks, d, &ranks[i + hn::Lanes(d)]);
  }
  std::array<std::uint8_t, kFewIntegers> ties{};
  for (std::size_t i = 0; i < size; ++i) {
    values[ranks[i] + ties[ranks[i]]++] = static_cast<std::uint64_t>(keys[i]) ^ kSign;
  }
}

}  // namespace bayesift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift {

void sort_few_integers(std::span<std::uint64_t> values) {
  if (values.size() > 1) BAYESIFT_DISPATCH(sort_by_ranks)(values);
}

}  // namespace bayesift
#endif
