#include "model/feature_index.hpp"

#include <algorithm>
#include <bit>

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/feature_index.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bayesift::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The slot of `bucket` that holds `key`, or Bucket::kSlots.
HWY_INLINE unsigned slot_of(const Bucket& bucket, Key key) {
  const hn::CappedTag<Key, sizeof(Bucket) / sizeof(Key)> d;
  const auto* lanes = reinterpret_cast<const Key*>(&bucket);
  unsigned equal = 1U << Bucket::kSlots;
  for (unsigned first = 0; first < Bucket::kSlots; first += hn::Lanes(d)) {
    std::uint8_t bits[8] = {};
    hn::StoreMaskBits(d, hn::Eq(hn::Load(d, lanes + first), hn::Set(d, key)), bits);
    equal |= unsigned{bits[0]} << first;
  }
  return std::countr_zero(equal);
}

/// Whether a key is present cannot be predicted, so nothing here branches on it.
template <bool kDistinct>
HWY_INLINE Matches match(FeatureIndex index, std::span<const Key> keys, std::uint32_t* lists,
                         std::uint64_t* seen) {
  constexpr std::size_t kAhead = 32;
  const std::size_t count = keys.size();
  std::uint32_t* HWY_RESTRICT homes = lists;
  std::uint32_t* HWY_RESTRICT values = homes + count + kAhead;
  std::uint32_t* HWY_RESTRICT positions = values + count;
  std::uint32_t* HWY_RESTRICT missing = positions + count;
  for (std::size_t i = 0; i < count; ++i) homes[i] = home_bucket(keys[i], index.size());
  std::fill_n(homes + count, kAhead, 0);
  for (std::size_t i = 0; i < std::min(count, kAhead); ++i) __builtin_prefetch(&index[homes[i]]);

  std::size_t found_count = 0;
  std::size_t missing_count = 0;
  for (std::size_t i = 0; i < count; ++i) {
    __builtin_prefetch(&index[homes[i + kAhead]]);
    const Key key = keys[i];
    std::size_t at = homes[i];
    unsigned slot = slot_of(index[at], key);
    if (HWY_UNLIKELY((slot + 3) / 8 & index[at].may_have_passed_on(key))) {
      std::size_t steps = 0;
      do {
        at = at + 1 == index.size() ? 0 : at + 1;
        slot = slot_of(index[at], key);
      } while (slot == Bucket::kSlots && index[at].may_have_passed_on(key) &&
               ++steps < index.size());
    }
    std::uint64_t found = slot < Bucket::kSlots;
    missing[missing_count] = i;
    missing_count += 1 - found;
    if constexpr (kDistinct) {
      const std::size_t bit = at * Bucket::kSlots + slot;
      const std::uint64_t before = seen[bit / 64];
      seen[bit / 64] = before | found << (bit % 64);
      found &= ~(before >> (bit % 64));
      homes[i] = bit / 64;
    }
    values[found_count] = index[at].values[slot];
    positions[found_count] = i;
    found_count += found;
  }
  if constexpr (kDistinct) {
    for (std::size_t i = 0; i < count; ++i) seen[homes[i]] = 0;
  }
  return {{values, found_count}, {positions, found_count}, {missing, missing_count}};
}

Matches match_keys(FeatureIndex index, std::span<const Key> keys, std::uint32_t* lists,
                   std::uint64_t* seen) {
  return seen != nullptr ? match<true>(index, keys, lists, seen)
                         : match<false>(index, keys, lists, seen);
}

}  // namespace bayesift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift {
namespace {

constexpr std::size_t kKeysPerTenBuckets = 33;
constexpr std::size_t kPrefetchDistance = 16;

}  // namespace

IndexBuilder::IndexBuilder(std::size_t keys)
    : buckets_(keys * 10 / kKeysPerTenBuckets + 1, Bucket{}) {}

void IndexBuilder::insert(std::span<const Key> keys, std::span<const std::uint32_t> chosen) {
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const Key later = keys[chosen[std::min(i + kPrefetchDistance, chosen.size() - 1)]];
    __builtin_prefetch(&buckets_[home_bucket(later, buckets_.size())]);
    const Key key = keys[chosen[i]];
    std::size_t at = home_bucket(key, buckets_.size());
    while (buckets_[at].keys[Bucket::kSlots - 1] != 0) {
      buckets_[at].values[Bucket::kSlots] |= 1U << (key % 32);
      at = at + 1 == buckets_.size() ? 0 : at + 1;
    }
    Bucket& bucket = buckets_[at];
    unsigned slot = 0;
    for (const Key taken : bucket.keys) slot += taken != 0;
    bucket.keys[slot] = key;
    bucket.values[slot] = chosen[i];
  }
}

SharedBytes IndexBuilder::relabel(std::span<const std::uint32_t> values) && {
  for (Bucket& bucket : values.empty() ? std::span<Bucket>() : buckets_) {
    for (unsigned slot = 0; slot < Bucket::kSlots; ++slot) {
      bucket.values[slot] = values[bucket.values[slot]] * (bucket.keys[slot] != 0);
    }
  }
  return SharedBytes::of(std::move(buckets_));
}

Matches Matcher::match(FeatureIndex index, std::span<const Key> keys, bool distinct) {
  const std::size_t seen_words = index.size() * Bucket::kSlots / 64 + 1;
  if (distinct && seen_.size() < seen_words) seen_.resize(seen_words, 0);
  return BAYESIFT_DISPATCH(match_keys)(index, keys, at_least(lists_, 4 * keys.size() + 64),
                                       distinct ? seen_.data() : nullptr);
}

}  // namespace bayesift
#endif
