#include "base/sort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cstring>

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/sort.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#ifndef BAYESIFT_PIVOT_SEED
#define BAYESIFT_PIVOT_SEED
namespace hwy {
/// Seeds the choice of pivots in place of hwy::Sorter, the one thing for which VQSort's headers
/// need Highway's shared libraries (see BAYESIFT_DISPATCH).
struct PivotSeed {
  static void Fill24Bytes(const void* keys, std::size_t count, void* seed) {
    const std::uint64_t words[] = {reinterpret_cast<std::uintptr_t>(keys), count, 1};
    std::memcpy(seed, words, sizeof words);
  }
};
}  // namespace hwy
#endif

#define Sorter PivotSeed
#include <hwy/contrib/sort/traits-inl.h>
#include <hwy/contrib/sort/vqsort-inl.h>
#undef Sorter

HWY_BEFORE_NAMESPACE();
namespace bayesift::HWY_NAMESPACE {

void sort_integers(std::span<std::uint64_t> values) {
  // With two lanes or fewer, VQSort is no faster than the standard sort.
#if HWY_TARGET <= HWY_AVX2
  namespace hn = hwy::HWY_NAMESPACE;
  using Order = hn::detail::TraitsLane<hn::detail::OrderAscending<std::uint64_t>>;
  hn::Sort(hn::SortTag<std::uint64_t>(), hn::detail::SharedTraits<Order>(), values.data(),
           values.size(), static_cast<std::uint64_t*>(nullptr));
#else
  std::sort(values.begin(), values.end());
#endif
}

}  // namespace bayesift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift {

void sort_integers(std::span<std::uint64_t> values) {
  constexpr std::size_t kFewestForVectors = 8;
  if (values.size() < kFewestForVectors) return std::sort(values.begin(), values.end());
  BAYESIFT_DISPATCH(sort_integers)(values);
}

}  // namespace bayesift
#endif
