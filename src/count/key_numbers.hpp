#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "base/memory.hpp"
#include "text/word_key.hpp"

namespace bayesift {

/// Numbers distinct keys from 0, in the order in which they are first seen.
class KeyNumbers {
 public:
  static constexpr std::uint32_t kAbsent = UINT32_MAX;

  explicit KeyNumbers(std::size_t expected = 0) {
    rebuild(std::bit_ceil(std::max<std::size_t>(expected * kSlotsPerKey, 256)));
  }

  /// Writes the number of each key to `numbers`, and calls `on_new(i)` if `keys[i]` is new.
  template <class OnNew>
  void number(std::span<const Key> keys, std::uint32_t* numbers, OnNew on_new) {
    const std::size_t lead = std::min(kPrefetchDistance, keys.size());
    for (std::size_t i = 0; i < lead; ++i) prefetch(keys[i]);
    const Slot* slots = slots_.data();
    std::size_t mask = mask_;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (i + lead < keys.size()) __builtin_prefetch(slots + (keys[i + lead] & mask));
      const Slot& home = slots[keys[i] & mask];
      if (home.key == keys[i] && home.number != kAbsent) [[likely]] {
        numbers[i] = home.number;
        continue;
      }
      const std::size_t known = size();
      numbers[i] = find_or_add(keys[i]);
      if (size() != known) on_new(i);
      slots = slots_.data();
      mask = mask_;
    }
  }

  std::uint32_t number(Key key) {
    const Slot& home = slots_[key & mask_];
    return home.key == key && home.number != kAbsent ? home.number : find_or_add(key);
  }

  void prefetch(Key key) const { __builtin_prefetch(&slots_[key & mask_]); }
  std::uint32_t find(Key key) const { return slots_[probe(key)].number; }

  std::span<const Key> keys() const { return keys_; }
  std::size_t size() const { return keys_.size(); }

 private:
  static constexpr std::size_t kPrefetchDistance = 48;
  static constexpr std::size_t kSlotsPerKey = 2;
  static constexpr std::size_t kSlotsOfSmallTable = 1 << 17;

  struct Slot {
    Key key;
    std::uint32_t number;
  };

  std::size_t probe(Key key) const {
    std::size_t slot = key & mask_;
    while (slots_[slot].number != kAbsent && slots_[slot].key != key) slot = (slot + 1) & mask_;
    return slot;
  }

  std::uint32_t find_or_add(Key key) {
    Slot& slot = slots_[probe(key)];
    if (slot.number != kAbsent) return slot.number;
    slot = {key, static_cast<std::uint32_t>(size())};
    keys_.push_back(key);
    if (size() * kSlotsPerKey > slots_.size()) {
      rebuild(slots_.size() * (slots_.size() < kSlotsOfSmallTable ? 8 : 2));
    }
    return size() - 1;
  }

  /// Inserts in the order of first sight, so that the common keys keep their home slots.
  [[gnu::noinline]] void rebuild(std::size_t slots) {
    slots_ = Buffer<Slot>(slots, {0, kAbsent});
    mask_ = slots - 1;
    for (std::uint32_t number = 0; number < size(); ++number) {
      if (number + kPrefetchDistance < size()) prefetch(keys_[number + kPrefetchDistance]);
      slots_[probe(keys_[number])] = {keys_[number], number};
    }
  }

  Buffer<Slot> slots_;
  std::size_t mask_ = 0;
  std::vector<Key> keys_;
};

}  // namespace bayesift
