#include "model/feature_index.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/set_bits.hpp"
#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/feature_index.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bayesift::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// A key's place is its bucket times Bucket::kUnits, plus its slot, or plus Bucket::kSlots if it has
// none.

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

/// Without an instruction for it, Highway compresses through a table that GCC copies at each use.
template <class Tag>
HWY_INLINE hn::Vec<Tag> compress(Tag d, hn::Vec<Tag> items, hn::Mask<Tag> stays) {
  if constexpr (HWY_TARGET <= HWY_AVX3) {
    return hn::Compress(items, stays);
  } else {
    std::uint8_t bits[8] = {};
    hn::StoreMaskBits(d, stays, bits);
    return hn::TableLookupLanes(items, hn::SetTableIndices(d, kSetBits[bits[0]].data()));
  }
}

/// Copies to `kept` each `items[i]` whose `places[i]` is a key's (or with `!found`, is not), and
/// returns their number. Without `items`, it copies `i`.
HWY_INLINE std::size_t keep_if(bool found, std::span<const std::uint32_t> places,
                               const std::uint32_t* items, std::uint32_t* kept) {
  const hn::CappedTag<std::uint32_t, Matcher::kSpare> d;
  const auto no_slot = hn::Set(d, Bucket::kSlots);
  auto here = hn::Iota(d, 0);
  std::size_t count = 0;
  for (std::size_t i = 0; i < places.size(); i += hn::Lanes(d)) {
    const auto is_missing = hn::Eq(hn::And(hn::LoadU(d, &places[i]), no_slot), no_slot);
    const auto stays =
        hn::And(found ? hn::Not(is_missing) : is_missing, hn::FirstN(d, places.size() - i));
    hn::StoreU(compress(d, items != nullptr ? hn::LoadU(d, items + i) : here, stays), d,
               kept + count);
    count += hn::CountTrue(d, stays);
    here = hn::Add(here, hn::Set(d, hn::Lanes(d)));
  }
  return count;
}

/// Writes the place of each key. Whether a key is present cannot be predicted, so no loop here
/// branches on it. Each is kept short, so that many of its loads are under way at once.
HWY_INLINE void place_keys(FeatureIndex index, std::span<const Key> keys,
                           std::uint32_t* HWY_RESTRICT places,
                           std::uint32_t* HWY_RESTRICT waiting) {
  constexpr std::size_t kAhead = 96;
  const auto go_to = [&](std::size_t i, std::size_t bucket) {
    places[i] = bucket * Bucket::kUnits;
    __builtin_prefetch(&index[bucket]);
  };
  const auto bucket_of = [&](std::size_t i) -> const Bucket& {
    return index[places[i] / Bucket::kUnits];
  };
  const auto go_home = [&](std::size_t i) { go_to(i, home_bucket(keys[i], index.size())); };
  const auto search = [&](std::size_t i) HWY_ATTR { places[i] += slot_of(bucket_of(i), keys[i]); };

  const std::size_t ahead = std::min(keys.size(), kAhead);
  for (std::size_t i = 0; i < ahead; ++i) go_home(i);
  for (std::size_t i = ahead; i < keys.size(); ++i) {
    go_home(i);
    search(i - ahead);
  }
  for (std::size_t i = keys.size() - ahead; i < keys.size(); ++i) search(i);

  std::size_t count = keep_if(false, {places, keys.size()}, nullptr, waiting);
  for (std::size_t step = 1; count != 0 && step < index.size(); ++step) {
    for (const std::uint32_t i : std::span(waiting, std::exchange(count, 0))) {
      waiting[count] = i;
      count +=
          (places[i] % Bucket::kUnits == Bucket::kSlots) & bucket_of(i).may_have_passed_on(keys[i]);
    }
    for (const std::uint32_t i : std::span(waiting, count)) {
      const std::size_t next = places[i] / Bucket::kUnits + 1;
      go_to(i, next == index.size() ? 0 : next);
    }
    for (const std::uint32_t i : std::span(waiting, count)) search(i);
  }
}

/// The matches, repeats too, with places for values. `lists` has room for four lists of the keys.
Matches match_places(FeatureIndex index, std::span<const Key> keys, std::uint32_t* lists) {
  const auto list = [&](std::size_t number) {
    return lists + number * (keys.size() + Matcher::kSpare);
  };
  place_keys(index, keys, list(0), list(1));
  const std::span<const std::uint32_t> places(list(0), keys.size());
  return {{list(1), keep_if(true, places, places.data(), list(1))},
          {list(2), keep_if(true, places, nullptr, list(2))},
          {list(3), keep_if(false, places, nullptr, list(3))}};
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

/// The slot of a hash set of `1 << bits` that holds `item`, or else the empty one that it would
/// take.
std::uint32_t slot_for(std::uint32_t item, const std::uint32_t* set, unsigned bits) {
  std::uint32_t slot = item * 0x9E3779B1 >> (32 - bits);
  // Whether the slot is empty or has the item cannot be predicted, so one test covers both.
  while (std::uint64_t{set[slot]} * (set[slot] ^ item) != 0) [[unlikely]] {
      slot = (slot + 1) & ((1U << bits) - 1);
    }
  return slot;
}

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

void Matcher::reserve(std::size_t matches) {
  at_least(values_, matches);
  at_least(positions_, matches);
}

void Matcher::clear() {
  std::uint32_t* const seen = seen_.data();
  for (const std::uint32_t slot : std::span(seen_slots_.data(), std::exchange(distinct_, 0))) {
    seen[slot] = 0;
  }
  searched_ = found_ = seen_bits_ = 0;
}

void Matcher::make_room_to_see(std::size_t places) {
  // While that costs little, the set is so empty that a search seldom takes a second step.
  constexpr std::size_t kMostSparePlaces = 1 << 16;
  const unsigned bits =
      std::bit_width(std::max(std::min(10 * places, kMostSparePlaces), places * 3 / 2) | 511);
  const std::span<std::uint32_t> taken(at_least(seen_slots_, places), distinct_);
  if (bits <= seen_bits_) return;
  seen_bits_ = bits;
  for (std::uint32_t& slot : taken) slot = std::exchange(seen_[slot], 0);
  if (seen_.size() >> bits == 0) seen_.assign(std::size_t{1} << bits, 0);
  for (std::uint32_t& slot : taken) {
    const std::uint32_t item = slot;
    slot = slot_for(item, seen_.data(), bits);
    seen_[slot] = item;
  }
}

Matches Matcher::add(FeatureIndex index, std::span<const Key> keys, bool distinct) {
  const auto [places, from, missing] = BAYESIFT_DISPATCH(match_places)(
      index, keys, at_least(lists_, 4 * (keys.size() + Matcher::kSpare)));
  const std::uint32_t* const slot_values =
      reinterpret_cast<const std::uint32_t*>(index.data()) + Bucket::kSlots;
  const std::size_t room = found_ + places.size();
  std::uint32_t* const values = at_least(values_, room);
  std::uint32_t* const positions = at_least(positions_, room);
  const std::uint32_t first = std::exchange(searched_, searched_ + keys.size());
  std::size_t found = found_;
  if (distinct) {
    make_room_to_see(room);
    std::uint32_t* const seen = seen_.data();
    std::uint32_t* const slots = seen_slots_.data();
    const unsigned bits = seen_bits_;
    for (std::size_t i = 0; i < places.size(); ++i) {
      const std::uint32_t place = places[i];
      const std::uint32_t slot = slot_for(place + 1, seen, bits);
      slots[found] = slot;
      values[found] = slot_values[place];
      positions[found] = first + from[i];
      found += std::exchange(seen[slot], place + 1) == 0;
    }
    distinct_ = found;
  } else {
    for (std::size_t i = 0; i < places.size(); ++i, ++found) {
      values[found] = slot_values[places[i]];
      positions[found] = first + from[i];
    }
  }
  found_ = found;
  return {{values, found}, {positions, found}, missing};
}

}  // namespace bayesift
#endif
