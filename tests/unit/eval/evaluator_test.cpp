#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <thread>

#include "bayesift/errors.hpp"
#include "bayesift/evaluate.hpp"
#include "bayesift/trainer.hpp"

namespace bayesift {
namespace {

using Strings = std::vector<std::string_view>;

/// Each "red" multiplies the odds of a by 3/2, and each "blue" divides them by it.
Model colour_model() {
  return train({Strings{"red red blue", "blue blue red"}, Strings{"a", "b"}},
               {.kind = Kind::multinomial});
}

TEST(Evaluator, FiguresWorkedByHand) {
  Evaluator evaluator({.target_precision = 0.5, .mistakes = 1});
  evaluator.add(colour_model(), {Strings{"red red red", "red red", "red", "blue blue"},
                                 Strings{"a", "b", "b", "b"}});
  const Evaluation result = evaluator.finish();
  EXPECT_DOUBLE_EQ(result.accuracy, 0.5);
  EXPECT_DOUBLE_EQ(result.classes[0].precision, 1.0 / 3);
  EXPECT_DOUBLE_EQ(result.classes[1].recall, 1.0 / 3);
  EXPECT_NEAR(result.log_loss, -std::log(27.0 / 35 * 4 / 13 * 2 / 5 * 9 / 13) / 4, 1e-6);
  EXPECT_NEAR(result.calibration_error, (8.0 / 35 + 5.0 / 13 + 3.0 / 5) / 4, 1e-6);
  EXPECT_EQ(result.target.value().rows, 4);
  ASSERT_EQ(result.mistakes.size(), 1);
  EXPECT_EQ(result.mistakes[0].text, "red red");
  EXPECT_FALSE(result.mistakes[0].evidence.empty());
}

TEST(Evaluator, BatchesAndThreadsChangeNothing) {
  std::mt19937 random(1);
  std::vector<std::string> texts(3000);
  Strings labels;
  for (std::string& text : texts) {
    for (auto words = random() % 30; words > 0; --words) text += random() % 2 ? "red " : "blue ";
    labels.emplace_back(random() % 2 ? "a" : "b");
  }
  const Strings views(texts.begin(), texts.end());
  const Rows rows{views, labels};
  const Model model = colour_model();

  Evaluator whole({.mistakes = 10});
  whole.add(model, rows, {.threads = 1});
  Evaluator pieces({.mistakes = 10});
  {
    std::vector<std::jthread> threads(6);
    for (std::size_t part = 0; part < threads.size(); ++part) {
      threads[part] = std::jthread([&, part] { pieces.add(model, rows.slice(part * 500, 500)); });
    }
  }
  const Evaluation expected = whole.finish();
  const Evaluation actual = pieces.finish();
  EXPECT_EQ(actual.log_loss, expected.log_loss);
  EXPECT_EQ(actual.calibration_error, expected.calibration_error);
  for (std::size_t index = 0; index < 10; ++index) {
    EXPECT_EQ(actual.mistakes.at(index).text, expected.mistakes.at(index).text);
  }
}

TEST(Evaluator, RefusesRowsWithoutLabels) {
  Evaluator evaluator;
  EXPECT_THROW(evaluator.add(colour_model(), {Strings{"red"}}), DataError);
  EXPECT_THROW(evaluator.add(colour_model(), {Strings{"red"}, Strings{" "}}), DataError);
  EXPECT_THROW(evaluator.finish(), DataError);
}

}  // namespace
}  // namespace bayesift
