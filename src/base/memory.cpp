#include "base/memory.hpp"

#include <new>

#include "bayesift/system.hpp"

namespace bayesift {
namespace {

using system::kHugePage;

constexpr std::align_val_t kCacheLine{64};
/// A smaller block would leave much of its huge page unused.
constexpr std::size_t kLargeBlock = kHugePage / 2;

std::size_t whole_pages(std::size_t bytes) { return (bytes + kHugePage - 1) & ~(kHugePage - 1); }

}  // namespace

void* allocate_block(std::size_t bytes) {
  if (bytes < kLargeBlock) return ::operator new(bytes, kCacheLine);
  void* block = system::allocate_pages(whole_pages(bytes));
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void free_block(void* block, std::size_t bytes) noexcept {
  if (bytes < kLargeBlock) return ::operator delete(block, kCacheLine);
  system::free_pages(block, whole_pages(bytes));
}

}  // namespace bayesift
