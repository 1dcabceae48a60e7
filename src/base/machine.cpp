#include "base/machine.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <string>
#include <thread>

namespace bayesift {
namespace {

namespace fs = std::filesystem;

/// A container sees its own group at the root, whatever its name, so every level is read.
std::uint64_t lowest_limit(const fs::path& root, fs::path group, const char* name) {
  std::uint64_t lowest = UINT64_MAX;
  for (;; group = group.parent_path()) {
    std::uint64_t limit = 0;
    if (std::ifstream(root / group / name) >> limit) lowest = std::min(lowest, limit);
    if (group.empty()) return lowest;
  }
}

std::uint64_t process_limit(int resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

}  // namespace

unsigned usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

std::uint64_t usable_memory() {
  // Not a guarded static, whose lock a fork could copy while another thread holds it.
  static std::atomic<std::uint64_t> known = 0;
  if (known == 0) {
    const std::uint64_t machine = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    known = std::min(
        {machine, container_memory(), process_limit(RLIMIT_AS), process_limit(RLIMIT_DATA)});
  }
  return known;
}

std::uint64_t container_memory(const fs::path& membership, const fs::path& root) {
  std::uint64_t lowest = UINT64_MAX;
  std::ifstream lines(membership);
  for (std::string number, controllers, group; std::getline(lines, number, ':') &&
                                               std::getline(lines, controllers, ':') &&
                                               std::getline(lines, group);) {
    const fs::path below = fs::path(group).relative_path();
    if (controllers.empty()) lowest = std::min(lowest, lowest_limit(root, below, "memory.max"));
    if (controllers == "memory") {
      lowest = std::min(lowest, lowest_limit(root / "memory", below, "memory.limit_in_bytes"));
    }
  }
  return lowest;
}

}  // namespace bayesift
