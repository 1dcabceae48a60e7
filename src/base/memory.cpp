#include "base/memory.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <new>

namespace bayesift {
namespace {

constexpr std::align_val_t kCacheLine{64};
constexpr std::size_t kHugePage = 2 << 20;
/// A smaller block would leave much of its huge page unused.
constexpr std::size_t kLargeBlock = kHugePage / 2;

std::size_t whole_pages(std::size_t bytes) { return (bytes + kHugePage - 1) & ~(kHugePage - 1); }

}  // namespace

void* allocate_block(std::size_t bytes) {
  if (bytes < kLargeBlock) return ::operator new(bytes, kCacheLine);
  const std::size_t size = whole_pages(bytes);
  void* mapped =
      mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t lead = whole_pages(address) - address;
  char* block = static_cast<char*>(mapped) + lead;
  if (lead != 0) munmap(mapped, lead);
  munmap(block + size, kHugePage - lead);
  madvise(block, size, MADV_HUGEPAGE);
  return block;
}

void free_block(void* block, std::size_t bytes) noexcept {
  if (bytes < kLargeBlock) return ::operator delete(block, kCacheLine);
  munmap(block, whole_pages(bytes));
}

}  // namespace bayesift
