#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "text/word_key.hpp"

namespace bayesift {

/// A set of keys, so sparse that its one branch is nearly never taken, whether a key is in it or
/// not.
class KeySet {
 public:
  KeySet() = default;
  explicit KeySet(std::span<const Key> keys);

  bool empty() const { return slots_.empty(); }

  /// The set must not be empty.
  bool contains(Key key) const { return slots_[place_of(key)] == key; }

  /// Calls `visit(position)` for each of `keys` that is in the set, in order. Where few are, this
  /// is several times as fast as asking for each. The set must not be empty.
  template <class Visit>
  void find_among(std::span<const Key> keys, Visit visit) const {
    std::array<std::uint32_t, 256> candidates;
    for (std::size_t first = 0; first < keys.size(); first += candidates.size()) {
      const std::size_t end = std::min(first + candidates.size(), keys.size());
      std::size_t count = 0;
      for (std::size_t position = first; position < end; ++position) {
        candidates[count] = position;
        count += may_have_[keys[position] % kMarks];
      }
      for (const std::uint32_t position : std::span(candidates).first(count)) {
        if (contains(keys[position])) visit(position);
      }
    }
  }

 private:
  static constexpr std::size_t kMarks = 1 << 14;

  std::size_t place_of(Key key) const {
    std::size_t place = key & mask_;
    while (std::min(slots_[place], slots_[place] ^ key) != 0)
      [[unlikely]] place = (place + 1) & mask_;
    return place;
  }

  std::vector<Key> slots_;  ///< Linear probing; 0 is an empty place.
  std::size_t mask_ = 0;
  /// It is 1 at the remainder of each key.
  std::vector<std::uint8_t> may_have_;
};

}  // namespace bayesift
