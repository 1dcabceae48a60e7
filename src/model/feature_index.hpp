#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/bytes.hpp"
#include "base/memory.hpp"
#include "text/word_key.hpp"

namespace bayesift {

/// One cache line of a FeatureIndex. A key's high bits choose its home bucket, so only its low 40
/// are kept: a search for an absent key then errs once in 2 * 10^11, and the index of a large model
/// fits the cache. A key whose home is full goes to the next bucket with room.
struct alignas(64) Bucket {
  static constexpr unsigned kSlots = 7;
  /// Its size, in 32-bit units.
  static constexpr unsigned kUnits = 16;

  static std::uint32_t low_part(Key key) { return std::max(static_cast<std::uint32_t>(key), 1U); }
  static std::uint8_t high_part(Key key) { return key >> 32; }

  bool may_have_passed_on(Key key) const { return (passed_on >> (key % 8) & 1) != 0; }

  /// 0 marks an empty slot.
  std::uint32_t low_parts[kSlots];
  std::uint32_t values[kSlots];
  std::uint8_t high_parts[kSlots];
  /// Bit `key % 8` is set for each key that was passed on, so that a search for an absent key
  /// nearly always ends at its home.
  std::uint8_t passed_on;
};

inline std::size_t home_bucket(Key key, std::size_t buckets) {
  return static_cast<__uint128_t>(key) * buckets >> 64;
}

/// An immutable map from keys to 32-bit values, whose bytes work in memory and in a mapped file.
using FeatureIndex = std::span<const Bucket>;

struct IndexEntry {
  Key key;
  std::uint32_t value;
};

/// Builds a FeatureIndex. The same calls give the same bytes.
class IndexBuilder {
 public:
  explicit IndexBuilder(std::size_t keys = 0);

  /// Keys that are inserted first are found fastest.
  void insert(std::span<const IndexEntry> entries);

  FeatureIndex index() const { return buckets_; }

  /// The bytes of the index, with each value `i` replaced by `values[i]`.
  SharedBytes relabel(std::span<const std::uint32_t> values) &&;

 private:
  Buffer<Bucket> buckets_;
};

/// What a search for some keys found. Positions index those keys.
struct Matches {
  std::span<const std::uint32_t> values;
  std::span<const std::uint32_t> positions;
  std::span<const std::uint32_t> missing;
};

/// Searches indexes. One for each thread: what it returns is valid until the next search.
class Matcher {
 public:
  /// Room after each list, for whole vectors.
  static constexpr std::size_t kSpare = 16;

  /// With `distinct`, a key that comes again is found only the first time.
  Matches match(FeatureIndex index, std::span<const Key> keys, bool distinct) {
    clear();
    return add(index, keys, distinct);
  }

  /// These make the same search in parts. `add` returns what all parts since `clear` have found,
  /// but only the `missing` of its own keys, counted from the first of them.
  void clear();
  Matches add(FeatureIndex index, std::span<const Key> keys, bool distinct);
  /// Makes room for so many matches at once, which takes less memory than growing to it.
  void reserve(std::size_t matches);

 private:
  void make_room_to_see(std::size_t places);

  Buffer<std::uint32_t> lists_;
  std::size_t searched_ = 0;
  std::size_t found_ = 0;
  Buffer<std::uint32_t> values_;
  Buffer<std::uint32_t> positions_;

  /// The places that were found, plus 1, in a hash set that is far smaller than a large index, and
  /// so stays in the cache. It has `1 << seen_bits_` slots, of which the first `distinct_` of
  /// `seen_slots_` are taken.
  Buffer<std::uint32_t> seen_;
  unsigned seen_bits_ = 0;
  Buffer<std::uint32_t> seen_slots_;
  std::size_t distinct_ = 0;
};

}  // namespace bayesift
