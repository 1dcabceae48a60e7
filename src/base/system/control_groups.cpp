#include "base/system/control_groups.hpp"

#include <algorithm>
#include <fstream>
#include <string>
#include <string_view>

#include "base/strings.hpp"

namespace bayesift::system {
namespace {

namespace fs = std::filesystem;

/// The lowest that `read(folder)` gives for the groups of `controller` that `membership` lists, and
/// for those above them. A container sees its own group at the root, whatever its name.
template <class Read>
std::uint64_t lowest_limit(const fs::path& membership, const fs::path& root,
                           std::string_view controller, Read read) {
  std::uint64_t lowest = UINT64_MAX;
  std::ifstream lines(membership);
  for (std::string number, controllers, name; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, name);) {
    // The newer hierarchy is one for all controllers, and names none.
    bool is_older = false;
    for_each_piece(controllers, ",", [&](std::string_view one) { is_older |= one == controller; });
    if (!is_older && !controllers.empty()) continue;
    const fs::path top = is_older ? root / controller : root;
    for (fs::path group = fs::path(name).relative_path();; group = group.parent_path()) {
      lowest = std::min(lowest, read(top / group, is_older));
      if (group.empty()) break;
    }
  }
  return lowest;
}

}  // namespace

std::uint64_t container_memory(const fs::path& membership, const fs::path& root) {
  return lowest_limit(membership, root, "memory", [](const fs::path& group, bool is_older) {
    std::uint64_t bytes = 0;
    std::ifstream file(group / (is_older ? "memory.limit_in_bytes" : "memory.max"));
    return file >> bytes ? bytes : UINT64_MAX;
  });
}

std::uint64_t container_cores(const fs::path& membership, const fs::path& root) {
  return lowest_limit(membership, root, "cpu", [](const fs::path& group, bool is_older) {
    std::int64_t quota = 0;
    std::int64_t period = 0;
    std::ifstream(group / (is_older ? "cpu.cfs_quota_us" : "cpu.max")) >> quota >> period;
    if (is_older && quota > 0) std::ifstream(group / "cpu.cfs_period_us") >> period;
    return quota > 0 && period > 0 ? static_cast<std::uint64_t>((quota - 1) / period + 1)
                                   : UINT64_MAX;
  });
}

}  // namespace bayesift::system
