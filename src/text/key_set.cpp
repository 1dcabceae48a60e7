#include "text/key_set.hpp"

#include <bit>

namespace bayesift {

KeySet::KeySet(std::span<const Key> keys) {
  constexpr std::size_t kSlotsPerKey = 16;
  if (keys.empty()) return;
  slots_.resize(std::bit_ceil(keys.size() * kSlotsPerKey));
  mask_ = slots_.size() - 1;
  may_have_.resize(kMarks);
  for (const Key key : keys) {
    slots_[place_of(key)] = key;
    may_have_[key % kMarks] = 1;
  }
}

}  // namespace bayesift
