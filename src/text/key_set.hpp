#pragma once

#include <algorithm>
#include <cstddef>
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

 private:
  std::size_t place_of(Key key) const {
    std::size_t place = key & mask_;
    while (std::min(slots_[place], slots_[place] ^ key) != 0)
      [[unlikely]] place = (place + 1) & mask_;
    return place;
  }

  std::vector<Key> slots_;  ///< Linear probing; 0 is an empty place.
  std::size_t mask_ = 0;
};

}  // namespace bayesift
