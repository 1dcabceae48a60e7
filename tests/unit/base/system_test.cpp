#include "bayesift/system.hpp"

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "base/files.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/execution.hpp"
#include "bayesift/glyph.hpp"
#include "temporary_folder.hpp"

namespace bayesift::system {
namespace {

TEST(FileLock, HasOneHolderAtATime) {
  const TemporaryFolder folder;
  {
    const auto first = FileLock::try_lock(folder / "lock");
    EXPECT_TRUE(first);
    EXPECT_FALSE(FileLock::try_lock(folder / "lock"));
  }
  EXPECT_TRUE(FileLock::try_lock(folder / "lock"));
  EXPECT_THROW(FileLock::try_lock(folder / "missing/lock"), FileError);
}

TEST(TemporaryFile, IsReadAndMappedAnywhereAndLeavesNothing) {
  const TemporaryFolder folder;
  {
    const OpenFile open(File::temporary(folder / ""), "temporary");
    ASSERT_TRUE(open.file().append(std::string(File::kMapAlignment + 3, '.')));
    std::string first(2, ' ');
    open.read(0, first);
    ASSERT_TRUE(open.file().append("end"));
    EXPECT_EQ(first, "..");
    EXPECT_EQ(MappedFile(open, File::kMapAlignment + 2, 4).bytes(), ".end");
  }
  EXPECT_EQ(folder.entries(), 0);
}

TEST(Glyph, HasTheWidthThatATerminalGivesIt) {
  const auto measured = [](std::string_view text) {
    return std::to_string(first_glyph(text).bytes) + "/" + std::to_string(first_glyph(text).cells);
  };
  EXPECT_EQ(measured("ab"), "1/1");
  EXPECT_EQ(measured("é"), "2/1");
  EXPECT_EQ(measured("\u0301"), "2/0");
  EXPECT_EQ(measured("好评"), "3/2");
  EXPECT_EQ(measured("😀"), "4/2");
  EXPECT_EQ(measured("\xE5\xA5"), "1/1");
}

TEST(Execution, LittleMemoryMeansFewThreadsUnlessTheyAreAskedFor) {
  EXPECT_EQ(Execution{.max_memory = 40'000'000}.thread_limit(), 1U);
  EXPECT_EQ((Execution{.threads = 5, .max_memory = 1}.thread_limit()), 5U);
  EXPECT_EQ(Execution{.max_memory = 1ULL << 50}.thread_limit(), usable_cores());
  EXPECT_LT(Execution{}.memory_limit(), usable_memory());
}

}  // namespace
}  // namespace bayesift::system
