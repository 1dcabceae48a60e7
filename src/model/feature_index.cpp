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

/// Whether a key is present cannot be predicted, so no loop here branches on it. Each is kept
/// short, so that many of its loads are under way at once.
Matches match_keys(FeatureIndex index, std::span<const Key> keys, std::uint32_t* lists,
                   std::uint8_t* HWY_RESTRICT seen) {
  constexpr std::size_t kAhead = Matcher::kSpare;
  constexpr unsigned kSlotBits = (1U << Bucket::kSlots) - 1;
  constexpr unsigned kRepeat = 7;
  const std::size_t count = keys.size();
  std::uint32_t* HWY_RESTRICT places = lists;
  std::uint32_t* HWY_RESTRICT all_values = places + count + Matcher::kSpare;
  std::uint32_t* HWY_RESTRICT values = all_values + count + Matcher::kSpare;
  std::uint32_t* HWY_RESTRICT positions = values + count + Matcher::kSpare;
  std::uint32_t* HWY_RESTRICT missing = positions + count + Matcher::kSpare;
  for (std::size_t i = 0; i < count; ++i) places[i] = home_bucket(keys[i], index.size());
  std::fill_n(places + count, kAhead, 0);
  for (std::size_t i = 0; i < std::min(count, kAhead); ++i) __builtin_prefetch(&index[places[i]]);

  // A place becomes that of the slot: the bucket times 8, plus the slot or kRepeat.
  for (std::size_t i = 0; i < count; ++i) {
    __builtin_prefetch(&index[places[i + kAhead]]);
    const Key key = keys[i];
    std::size_t at = places[i];
    unsigned slot = slot_of(index[at], key);
    for (std::size_t steps = 0;
         HWY_UNLIKELY((slot + 3) / 8 & index[at].may_have_passed_on(key)) && steps < index.size();
         ++steps) {
      at = at + 1 == index.size() ? 0 : at + 1;
      slot = slot_of(index[at], key);
    }
    places[i] = at * 8 + slot;
    all_values[i] = index[at].values[slot];
  }

  if (seen != nullptr) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t place = places[i];
      const unsigned before = seen[place / 8];
      seen[place / 8] = before | (1U << (place % 8) & kSlotBits);
      places[i] = place | (before >> (place % 8) & 1) * kRepeat;
    }
    for (std::size_t i = 0; i < count; ++i) seen[places[i] / 8] = 0;
  }

  const hn::ScalableTag<std::uint32_t> d;
  std::size_t found = 0;
  std::size_t lacking = 0;
  hn::StoreU(hn::Set(d, kRepeat), d, places + count);
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto slots = hn::And(hn::LoadU(d, places + i), hn::Set(d, 7));
    const auto is_found = hn::Lt(slots, hn::Set(d, Bucket::kSlots));
    const auto is_missing = hn::Eq(slots, hn::Set(d, Bucket::kSlots));
    const auto here = hn::Iota(d, i);
    hn::StoreU(hn::Compress(hn::LoadU(d, all_values + i), is_found), d, values + found);
    hn::StoreU(hn::Compress(here, is_found), d, positions + found);
    hn::StoreU(hn::Compress(here, is_missing), d, missing + lacking);
    found += hn::CountTrue(d, is_found);
    lacking += hn::CountTrue(d, is_missing);
  }
  return {{values, found}, {positions, found}, {missing, lacking}};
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

void IndexBuilder::insert(std::span<const IndexEntry> entries) {
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Key later = entries[std::min(i + kPrefetchDistance, entries.size() - 1)].key;
    __builtin_prefetch(&buckets_[home_bucket(later, buckets_.size())]);
    const auto [key, value] = entries[i];
    std::size_t at = home_bucket(key, buckets_.size());
    while (buckets_[at].keys[Bucket::kSlots - 1] != 0) {
      buckets_[at].values[Bucket::kSlots] |= 1U << (key % 32);
      at = at + 1 == buckets_.size() ? 0 : at + 1;
    }
    Bucket& bucket = buckets_[at];
    unsigned slot = 0;
    for (const Key taken : bucket.keys) slot += taken != 0;
    bucket.keys[slot] = key;
    bucket.values[slot] = value;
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
  if (distinct && seen_.size() < index.size()) seen_.resize(index.size(), 0);
  return BAYESIFT_DISPATCH(match_keys)(index, keys, at_least(lists_, 5 * (keys.size() + kSpare)),
                                       distinct ? seen_.data() : nullptr);
}

}  // namespace bayesift
#endif
