#include "base/parallel.hpp"

#include <gmock/gmock.h>

#include <stdexcept>
#include <vector>

namespace bayesift {
namespace {

TEST(ParallelFor, RunsEachTaskOnce) {
  std::vector<int> runs(1000);
  parallel_for({.threads = 7}, "test", runs.size(),
               [&](std::size_t task, unsigned) { ++runs[task]; });
  EXPECT_THAT(runs, testing::Each(1));
}

TEST(ParallelFor, RethrowsTheErrorOfTheLowestTask) {
  const auto fail_from_five = [](std::size_t task, unsigned) {
    if (task >= 5) throw std::runtime_error(std::to_string(task));
  };
  EXPECT_THAT([&] { parallel_for({.threads = 4}, "test", 100, fail_from_five); },
              testing::ThrowsMessage<std::runtime_error>(testing::StrEq("5")));
}

TEST(ParallelFor, StartsNoThreadsFromInsideAWorker) {
  parallel_for({.threads = 2}, "test", 2,
               [](std::size_t, unsigned) { EXPECT_EQ(worker_count({.threads = 8}), 1); });
}

}  // namespace
}  // namespace bayesift
