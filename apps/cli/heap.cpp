#include "cli/heap.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

namespace bayesift::cli {

void use_huge_pages_for_heap() {
#ifdef __GLIBC__
  constexpr int kHeapBytes = 24 << 20;
  mallopt(M_MMAP_THRESHOLD, kHeapBytes + 1024);
  mallopt(M_TRIM_THRESHOLD, 2 * kHeapBytes);
  auto* block = static_cast<char*>(std::malloc(kHeapBytes));
  if (block == nullptr) return;
  const std::size_t page = getpagesize();
  madvise(block + (page - reinterpret_cast<std::uintptr_t>(block) % page), kHeapBytes - page,
          MADV_HUGEPAGE);
  std::free(block);
#endif
}

}  // namespace bayesift::cli
