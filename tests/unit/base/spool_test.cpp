#include "base/spool.hpp"

#include <gtest/gtest.h>

#include <random>

namespace bayesift {
namespace {

TEST(Spool, GivesBackEveryStretchWhereverItLies) {
  for (const std::uint64_t allowed : {0, 300'000, 100'000'000}) {
    std::mt19937 random(allowed);
    Spool spool{MemoryAllowance(allowed)};
    std::string plain;
    StoredBytes stored;
    for (int piece = 0; piece < 40; ++piece) {
      std::string bytes(random() % (piece % 2 == 0 ? 5 : 50'000), 0);
      for (char& byte : bytes) byte = static_cast<char>(random());
      stored.append(spool.keep(bytes));
      plain += bytes;
    }
    Buffer<char> window;
    for (int round = 0; round < 200; ++round) {
      const std::size_t offset = random() % plain.size();
      const std::size_t size = random() % (plain.size() - offset + 1) >> random() % 16;
      const std::string_view read = stored.read(offset, size, window);
      ASSERT_GE(read.size(), size);
      ASSERT_TRUE(read == plain.substr(offset, read.size()));
      std::string sliced;
      stored.slice(offset, size).for_each_stretch([&](auto bytes) { sliced += bytes; });
      ASSERT_TRUE(sliced == plain.substr(offset, size));
    }
  }
}

TEST(Spool, APieceInAFileCanBeMapped) {
  Spool spool{MemoryAllowance(0)};
  spool.keep(std::string(5000, 'x'));
  EXPECT_EQ(spool.keep("second piece").slice(7, 5).whole().view, "piece");
}

TEST(StoredBytes, NoneAtAllAreSafeToRead) {
  EXPECT_THROW(ByteReader(StoredBytes().whole().view).integer(), ModelError);
}

TEST(MemoryAllowance, GetsBackWhatIsFreed) {
  const MemoryAllowance allowance(100);
  std::shared_ptr<char> block = allowance.take(60);
  EXPECT_NE(block, nullptr);
  EXPECT_EQ(allowance.take(60), nullptr);
  block.reset();
  EXPECT_NE(allowance.take(100), nullptr);
}

}  // namespace
}  // namespace bayesift
