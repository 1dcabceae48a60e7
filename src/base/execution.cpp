#include "bayesift/execution.hpp"

#include <algorithm>

#include "bayesift/system.hpp"

namespace bayesift {
namespace {

constexpr std::uint64_t kBytesPerThread = 32'000'000;

}  // namespace

unsigned Execution::thread_limit() const {
  if (threads != 0) return threads;
  return std::clamp<std::uint64_t>(memory_limit() / kBytesPerThread, 1, system::usable_cores());
}

std::uint64_t Execution::memory_limit() const {
  return max_memory != 0 ? max_memory : system::usable_memory() / 2;
}

}  // namespace bayesift
