#pragma once

#include <cstdint>
#include <filesystem>

namespace bayesift::system {

/// The lowest memory limit of the control groups that `membership` lists, or of any group above
/// them, in the hierarchy at `root`. UINT64_MAX if there is none.
std::uint64_t container_memory(const std::filesystem::path& membership = "/proc/self/cgroup",
                               const std::filesystem::path& root = "/sys/fs/cgroup");

/// The same for the quota of processor time, in cores, rounded up.
std::uint64_t container_cores(const std::filesystem::path& membership = "/proc/self/cgroup",
                              const std::filesystem::path& root = "/sys/fs/cgroup");

}  // namespace bayesift::system
