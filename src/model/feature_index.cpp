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
  const hn::CappedTag<std::uint32_t, Bucket::kSlots + 1> d;
  const hn::Rebind<std::uint8_t, decltype(d)> bytes;
  const auto* lows = reinterpret_cast<const std::uint32_t*>(&bucket);
  const auto* highs = reinterpret_cast<const std::uint8_t*>(&bucket) + offsetof(Bucket, high_parts);
  unsigned equal = 1U << Bucket::kSlots;
  for (unsigned first = 0; first < Bucket::kSlots; first += hn::Lanes(d)) {
    const auto low = hn::Eq(hn::Load(d, lows + first), hn::Set(d, Bucket::low_part(key)));
    const auto high = hn::Eq(hn::PromoteTo(d, hn::Load(bytes, highs + first)),
                             hn::Set(d, Bucket::high_part(key)));
    std::uint8_t bits[8] = {};
    hn::StoreMaskBits(d, hn::And(low, high), bits);
    equal |= unsigned{bits[0]} << first;
  }
  return std::countr_zero(equal);
}

/// Whether a key is present cannot be predicted, so no loop here branches on it. Each is kept
/// short, so that many of its loads are under way at once.
Matches match_keys(FeatureIndex index, std::span<const Key> keys, std::uint32_t* lists,
                   std::uint8_t* HWY_RESTRICT seen) {
  constexpr std::size_t kAhead = 96;
  constexpr unsigned kSlotBits = (1U << Bucket::kSlots) - 1;
  constexpr unsigned kRepeat = 8;
  const std::size_t count = keys.size();
  std::uint32_t* HWY_RESTRICT places = lists;
  std::uint32_t* HWY_RESTRICT all_values = places + count + Matcher::kSpare;
  std::uint32_t* HWY_RESTRICT values = all_values + count + Matcher::kSpare;
  std::uint32_t* HWY_RESTRICT positions = values + count + Matcher::kSpare;
  std::uint32_t* HWY_RESTRICT missing = positions + count + Matcher::kSpare;
  const auto look_ahead = [&](std::size_t i) {
    places[i] = home_bucket(keys[i], index.size());
    __builtin_prefetch(&index[places[i]]);
  };
  for (std::size_t i = 0; i < std::min(count, kAhead); ++i) look_ahead(i);

  // A place becomes that of the slot: the bucket times 16, plus the slot, plus any kRepeat.
  const auto search = [&](std::size_t i, std::size_t at, std::uint32_t* passed_on) HWY_ATTR {
    const Key key = keys[i];
    const unsigned slot = slot_of(index[at], key);
    places[i] = at * 16 + slot;
    all_values[i] = index[at].values[std::min(slot, Bucket::kSlots - 1)];
    *passed_on = i;
    return passed_on + ((slot + 1) / 8 & index[at].may_have_passed_on(key));
  };
  std::uint32_t* const passed_on = missing;
  std::uint32_t* end = passed_on;
  for (std::size_t i = 0; i < count; ++i) {
    if (i + kAhead < count) look_ahead(i + kAhead);
    end = search(i, places[i], end);
  }
  for (std::size_t step = 1; end != passed_on && step < index.size(); ++step) {
    const std::span<const std::uint32_t> waiting(passed_on, std::exchange(end, passed_on));
    for (const std::uint32_t i : waiting) {
      places[i] = places[i] / 16 + 1 == index.size() ? 0 : places[i] / 16 + 1;
      __builtin_prefetch(&index[places[i]]);
    }
    for (const std::uint32_t i : waiting) end = search(i, places[i], end);
  }

  if (seen != nullptr) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t place = places[i];
      const unsigned before = seen[place / 16];
      seen[place / 16] = before | (1U << (place % 8) & kSlotBits);
      places[i] = place | (before >> (place % 8) & 1) * kRepeat;
    }
    for (std::size_t i = 0; i < count; ++i) seen[places[i] / 16] = 0;
  }

  // Without an instruction for it, Highway compresses through a table that GCC copies at each use.
  const hn::CappedTag<std::uint32_t, HWY_TARGET <= HWY_AVX3 ? Matcher::kSpare : 1> d;
  auto here = hn::Iota(d, 0);
  std::size_t found = 0;
  std::size_t lacking = 0;
  hn::StoreU(hn::Set(d, kRepeat), d, places + count);
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto slots = hn::And(hn::LoadU(d, places + i), hn::Set(d, 15));
    const auto is_found = hn::Lt(slots, hn::Set(d, Bucket::kSlots));
    const auto is_missing = hn::Eq(slots, hn::Set(d, Bucket::kSlots));
    hn::StoreU(hn::Compress(hn::LoadU(d, all_values + i), is_found), d, values + found);
    hn::StoreU(hn::Compress(here, is_found), d, positions + found);
    hn::StoreU(hn::Compress(here, is_missing), d, missing + lacking);
    found += hn::CountTrue(d, is_found);
    lacking += hn::CountTrue(d, is_missing);
    here = hn::Add(here, hn::Set(d, hn::Lanes(d)));
  }
  return {{values, found}, {positions, found}, {missing, lacking}};
}

}  // namespace bayesift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift {
namespace {

/// An index that fits the cache anyway is kept emptier, so that fewer keys are passed on.
constexpr std::size_t kKeysOfSmallIndex = 100'000;
constexpr double kSmallIndexLoad = 3.5;
constexpr double kLargeIndexLoad = 5;
constexpr std::size_t kPrefetchDistance = 16;

}  // namespace

IndexBuilder::IndexBuilder(std::size_t keys)
    : buckets_(1 + static_cast<std::size_t>(
                       keys / (keys < kKeysOfSmallIndex ? kSmallIndexLoad : kLargeIndexLoad)),
               Bucket{}) {}

void IndexBuilder::insert(std::span<const IndexEntry> entries) {
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Key later = entries[std::min(i + kPrefetchDistance, entries.size() - 1)].key;
    __builtin_prefetch(&buckets_[home_bucket(later, buckets_.size())]);
    const auto [key, value] = entries[i];
    std::size_t at = home_bucket(key, buckets_.size());
    while (buckets_[at].low_parts[Bucket::kSlots - 1] != 0) {
      buckets_[at].passed_on |= 1U << (key % 8);
      at = at + 1 == buckets_.size() ? 0 : at + 1;
    }
    Bucket& bucket = buckets_[at];
    unsigned slot = 0;
    for (const std::uint32_t taken : bucket.low_parts) slot += taken != 0;
    bucket.low_parts[slot] = Bucket::low_part(key);
    bucket.high_parts[slot] = Bucket::high_part(key);
    bucket.values[slot] = value;
  }
}

SharedBytes IndexBuilder::relabel(std::span<const std::uint32_t> values) && {
  for (Bucket& bucket : values.empty() ? std::span<Bucket>() : buckets_) {
    for (unsigned slot = 0; slot < Bucket::kSlots; ++slot) {
      bucket.values[slot] = values[bucket.values[slot]] * (bucket.low_parts[slot] != 0);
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
