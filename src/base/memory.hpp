#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace bayesift {

/// Memory aligned to a cache line. Large blocks lie on huge pages, which spares most page faults
/// and TLB misses, and go back to the system when freed.
void* allocate_block(std::size_t bytes);
void free_block(void* block, std::size_t bytes) noexcept;

template <class T>
struct BlockAllocator {
  using value_type = T;

  BlockAllocator() = default;
  template <class U>
  explicit BlockAllocator(const BlockAllocator<U>&) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_block(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) noexcept { free_block(block, count * sizeof(T)); }

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  template <class U, class... Arguments>
  void construct(U* place, Arguments&&... arguments) {
    ::new (static_cast<void*>(place)) U(std::forward<Arguments>(arguments)...);
  }

  bool operator==(const BlockAllocator&) const = default;
};

/// A vector for bulk data. Growing it without a value leaves plain types uninitialised.
template <class T>
using Buffer = std::vector<T, BlockAllocator<T>>;

/// Makes a scratch buffer hold at least `count` items, and returns the first.
template <class T>
T* at_least(Buffer<T>& buffer, std::size_t count) {
  if (buffer.size() < count) buffer.resize(count);
  return buffer.data();
}

}  // namespace bayesift
