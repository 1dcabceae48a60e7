#pragma once

#include <cstdint>
#include <span>

#include "base/bytes.hpp"
#include "base/memory.hpp"
#include "text/word_key.hpp"

namespace bayesift {

/// One cache line of a FeatureIndex. A key whose home bucket is full goes to the next with room.
struct alignas(64) Bucket {
  static constexpr unsigned kSlots = 5;

  /// 0 marks an empty slot.
  Key keys[kSlots];
  /// One for each key. The last is not a value: it has bit `key % 32` set for each key that was
  /// passed on, so that a search for an absent key nearly always ends at its home.
  std::uint32_t values[kSlots + 1];

  bool may_have_passed_on(Key key) const { return (values[kSlots] >> (key % 32) & 1) != 0; }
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
  std::span<std::uint32_t> missing;
};

/// Searches indexes. One for each thread: what it returns is valid until the next search.
class Matcher {
 public:
  /// Room after each list, for whole vectors and for looking ahead.
  static constexpr std::size_t kSpare = 32;

  /// With `distinct`, a key that comes again is found only the first time.
  Matches match(FeatureIndex index, std::span<const Key> keys, bool distinct);

 private:
  Buffer<std::uint32_t> lists_;
  /// A byte for each bucket, with a bit for each slot; all clear between searches.
  Buffer<std::uint8_t> seen_;
};

}  // namespace bayesift
