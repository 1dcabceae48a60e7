#include "base/system/control_groups.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <map>

#include "temporary_folder.hpp"

namespace bayesift::system {
namespace {

std::uint64_t limit_among(const std::string& membership,
                          const std::map<std::string, std::string>& files,
                          decltype(&container_memory) limit = container_memory) {
  const TemporaryFolder folder;
  std::ofstream(folder / "membership") << membership;
  for (const auto& [name, content] : files) {
    std::filesystem::create_directories((folder / name).parent_path());
    std::ofstream(folder / name) << content << '\n';
  }
  return limit(folder / "membership", folder / "");
}

TEST(ContainerMemory, IsTheLowestLimitOnTheWayToTheRoot) {
  EXPECT_EQ(limit_among("0::/a/b/c\n", {{"a/memory.max", "900"},
                                        {"a/b/memory.max", "700"},
                                        {"a/b/c/memory.max", "max"},
                                        {"other/memory.max", "5"}}),
            700U);
  EXPECT_EQ(limit_among("0::/\n", {{"memory.max", "800"}}), 800U);
}

TEST(ContainerMemory, IsFoundInTheOlderHierarchyWhoseGroupIsMountedAtTheRoot) {
  EXPECT_EQ(limit_among("5:cpu:/x\n4:memory:/docker/3f:2a\n0::/\n",
                        {{"memory/memory.limit_in_bytes", "600"}}),
            600U);
}

TEST(ContainerMemory, IsUnlimitedWithoutALimit) {
  EXPECT_EQ(limit_among("0::/\n", {{"memory.max", "max"}}), UINT64_MAX);
  EXPECT_EQ(limit_among("", {}), UINT64_MAX);
}

TEST(ContainerCores, AreTheLowestQuotaRoundedUp) {
  const auto cores = [](const std::string& inner, const std::string& outer) {
    return limit_among("0::/a/b\n", {{"a/b/cpu.max", inner}, {"a/cpu.max", outer}},
                       container_cores);
  };
  EXPECT_EQ(cores("max 100000", "250000 100000"), 3U);
  EXPECT_EQ(cores("200000 100000", "800000 100000"), 2U);
  EXPECT_EQ(cores("1000 100000", "max 100000"), 1U);
  EXPECT_EQ(cores("max 100000", "max 100000"), UINT64_MAX);
}

TEST(ContainerCores, AreFoundInTheOlderHierarchy) {
  const auto cores = [](const std::string& quota) {
    return limit_among("6:cpuset:/\n5:cpu,cpuacct:/docker/3f\n",
                       {{"cpu/cpu.cfs_quota_us", quota}, {"cpu/cpu.cfs_period_us", "50000"}},
                       container_cores);
  };
  EXPECT_EQ(cores("200000"), 4U);
  EXPECT_EQ(cores("-1"), UINT64_MAX);
}

}  // namespace
}  // namespace bayesift::system
