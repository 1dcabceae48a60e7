#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <set>

#include "bayesift/errors.hpp"
#include "bayesift/evaluate.hpp"

namespace bayesift {
namespace {

/// Rows of distinct texts, in classes of very unequal size.
class RandomRows {
 public:
  RandomRows(std::size_t count, unsigned seed) {
    std::mt19937 random(seed);
    const auto skewed = [&](unsigned most) {
      const auto bound = 1 + random() % most;
      return std::to_string(random() % bound);
    };
    for (std::size_t row = 0; row < count; ++row) {
      strings_.push_back("text " + std::to_string(row));
      strings_.push_back("class " + skewed(12));
      strings_.push_back("group " + skewed(40));
    }
    for (std::size_t row = 0; row < count; ++row) {
      texts.emplace_back(strings_[3 * row]);
      labels.emplace_back(strings_[3 * row + 1]);
      groups.emplace_back(strings_[3 * row + 2]);
    }
  }

  Rows rows() const { return {texts, labels}; }

  std::vector<std::string_view> texts, labels, groups;

 private:
  std::vector<std::string> strings_;
};

TEST(Split, FoldsPartitionTheRowsAndShareOutEachClass) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const RandomRows data(20 + 17 * seed, seed);
    const std::uint64_t folds = 2 + seed % 9;
    std::vector<int> times_tested(data.texts.size());
    for (const auto& fold : test_rows(data.rows(), {.folds = folds, .seed = seed})) {
      EXPECT_LT(std::abs(double(fold.size()) - double(data.texts.size()) / double(folds)), 1);
      std::map<std::string_view, double> excess;
      for (const auto label : data.labels) excess[label] -= 1 / double(folds);
      for (const std::size_t row : fold) {
        ++times_tested[row];
        ++excess[data.labels[row]];
      }
      for (const auto& [label, rows] : excess) EXPECT_LT(std::abs(rows), 1) << label;
    }
    EXPECT_THAT(times_tested, testing::Each(1));
  }
}

TEST(Split, ATestSetHasItsShareOfEachClass) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const RandomRows data(2000 + 17 * seed, seed);
    const double share = 0.03 * (seed + 1);
    const auto tested = test_rows(data.rows(), {.test_size = share, .seed = seed}).at(0);
    EXPECT_EQ(tested.size(), std::llround(share * double(data.texts.size())));
    const double taken = double(tested.size()) / double(data.texts.size());
    std::map<std::string_view, double> excess;
    for (const auto label : data.labels) excess[label] -= taken;
    for (const std::size_t row : tested) ++excess[data.labels[row]];
    for (const auto& [label, rows] : excess) EXPECT_LT(std::abs(rows), 1) << label;
  }
}

TEST(Split, NoGroupIsOnTwoSides) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const RandomRows data(600, seed);
    std::set<std::string_view> earlier;
    for (const auto& fold : test_rows(data.rows(), {.folds = 4, .groups = data.groups})) {
      EXPECT_NEAR(double(fold.size()), 150, 15);
      for (const std::size_t row : fold) EXPECT_FALSE(earlier.contains(data.groups[row]));
      for (const std::size_t row : fold) earlier.insert(data.groups[row]);
    }
  }
}

TEST(Split, TheOrderOfTheRowsDoesNotMatter) {
  RandomRows data(200, 1);
  const auto tested_texts = [&] {
    std::set<std::string_view> texts;
    const auto rounds = test_rows(data.rows(), {});
    for (const std::size_t row : rounds.at(0)) texts.insert(data.texts[row]);
    return texts;
  };
  const auto before = tested_texts();
  std::ranges::reverse(data.texts);
  std::ranges::reverse(data.labels);
  EXPECT_EQ(before.size(), 50);
  EXPECT_EQ(tested_texts(), before);
}

TEST(Split, AClassOfOneRowIsTrainedOn) {
  RandomRows data(40, 2);
  data.labels[7] = "alone";
  for (unsigned seed = 0; seed < 30; ++seed) {
    EXPECT_THAT(test_rows(data.rows(), {.seed = seed}).at(0), testing::Not(testing::Contains(7)));
  }
}

TEST(Split, NoSideIsEmpty) {
  EXPECT_EQ(test_rows(RandomRows(2, 3).rows(), {.test_size = 0.01}).at(0).size(), 1);
  EXPECT_EQ(test_rows(RandomRows(2, 3).rows(), {.test_size = 0.99}).at(0).size(), 1);
  EXPECT_THROW(test_rows(RandomRows(1, 3).rows(), {}), DataError);
}

}  // namespace
}  // namespace bayesift
