#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "bayesift/errors.hpp"
#include "bayesift/trainer.hpp"
#include "bayesift/vectors.hpp"
#include "instruction_sets.hpp"
#include "model/vector_weights.hpp"
#include "train/class_gaussians.hpp"
#include "train/small_algebra.hpp"

namespace bayesift {
namespace {

using Numbers = std::vector<double>;

Numbers at_unit_length(std::string_view bytes) {
  Numbers numbers;
  double squares = 0;
  for (const char byte : bytes) squares += std::pow(numbers.emplace_back(std::int8_t(byte)), 2);
  for (double& number : numbers) number /= std::sqrt(squares);
  return numbers;
}

/// The same model by its definition, in plain loops.
struct PlainGaussians {
  PlainGaussians(std::span<const Point> points, std::size_t classes)
      : size(points[0].bytes.size()),
        weights(classes),
        means(classes, Numbers(size)),
        centre(size),
        scatter(size * size) {
    for (const Point& point : points) {
      all_weight += point.weight;
      for (const std::uint32_t c : point.classes) weights[c] += point.weight;
    }
    for (const Point& point : points) {
      const Numbers x = at_unit_length(point.bytes);
      for (std::size_t i = 0; i < size; ++i) {
        centre[i] += point.weight * x[i] / all_weight;
        for (const std::uint32_t c : point.classes) means[c][i] += point.weight * x[i] / weights[c];
      }
    }
    for (const Point& point : points) {
      const Numbers x = at_unit_length(point.bytes);
      const Numbers& mean = means[point.classes.back()];
      for (std::size_t i = 0; i < size * size; ++i) {
        scatter[i] +=
            point.weight * (x[i / size] - mean[i / size]) * (x[i % size] - mean[i % size]);
      }
    }
  }

  double mean_variance(double freedom) const {
    double squares = 1;
    for (std::size_t i = 0; i < size; ++i) squares += scatter[i * size + i] - centre[i] * centre[i];
    return squares / (freedom + 1) / size;
  }

  /// The log-likelihood in class `c`, less that in a class at the centre.
  double score(std::string_view bytes, std::size_t c, double freedom, double ridge) const {
    Numbers covariance = scatter;
    for (double& cell : covariance) cell /= freedom;
    for (std::size_t i = 0; i < size; ++i) covariance[i * size + i] += ridge;
    const auto distance = [&](double trust) {
      Numbers gap = at_unit_length(bytes);
      for (std::size_t i = 0; i < size; ++i)
        gap[i] -= trust * means[c][i] + (1 - trust) * centre[i];
      const Numbers solved = solve_positive_definite(covariance, gap);
      return std::inner_product(gap.begin(), gap.end(), solved.begin(), 0.0);
    };
    return (distance(0) - distance(weights[c] / (weights[c] + 2))) / 2;
  }

  std::size_t size;
  double all_weight = 0;
  Numbers weights;
  std::vector<Numbers> means;
  Numbers centre;
  Numbers scatter;
};

/// There are more numbers than a panel has lanes, and more points than a block has.
void check_against_plain_gaussians(const std::vector<std::vector<std::uint32_t>>& label_sets,
                                   std::size_t classes, double classes_with_scatter) {
  constexpr std::size_t kSize = 70;
  constexpr double kShrinkage = 0.3;
  std::mt19937 random(1);
  std::vector<std::string> vectors(110);
  std::vector<Point> points;
  for (std::string& bytes : vectors) {
    // The first point is alone in its class.
    const std::size_t set = points.empty() ? 0 : 1 + random() % (label_sets.size() - 1);
    for (std::size_t i = 0; i < kSize; ++i) {
      bytes += static_cast<char>(int(random() % 160) - 70 + 20 * (i % label_sets.size() == set));
    }
    points.push_back({bytes, 0.5 + 0.25 * double(random() % 6), label_sets[set]});
  }
  const PlainGaussians plain(points, classes);
  const double freedom = plain.all_weight - classes_with_scatter;
  const double ridge = (kShrinkage + kSize / plain.all_weight) * plain.mean_variance(freedom);

  for (const std::size_t left_out : {0, 100}) {
    std::vector<Point> others = points;
    others.erase(others.begin() + left_out);
    const PlainGaussians without(others, classes);
    const std::string_view asked = vectors[left_out == 0 ? 0 : 7];
    Numbers wanted, wanted_without;
    for (std::size_t c = 0; c < classes; ++c) {
      wanted.push_back(plain.score(asked, c, freedom, ridge));
      wanted_without.push_back(without.score(asked, c, freedom, ridge));
    }
    on_each_instruction_set([&] {
      const ClassGaussians gaussians(points, kSize, classes, std::array{kShrinkage}, {});
      Numbers scores(classes), scores_without(classes);
      const Panel prepared = gaussians.prepare(0, std::array{points[left_out].bytes, asked});
      gaussians.score_without(0, prepared, 1, points[left_out], 0, scores_without);
      std::vector<float> weights((kSize + 1) * classes);
      gaussians.add_weights(0, 1, weights);
      const Numbers unit = at_unit_length(asked);
      ASSERT_TRUE(score_vector(weights, std::vector<float>(unit.begin(), unit.end()), scores));
      for (std::size_t c = 0; c < classes; ++c) {
        EXPECT_NEAR(scores[c], wanted[c], 1e-4);
        EXPECT_NEAR(scores_without[c], wanted_without[c], 1e-4);
      }
    });
  }
}

TEST(Vectors, ScoresAndLeaveOneOutAreThoseOfTheDefinition) {
  check_against_plain_gaussians({{0}, {1}, {2}, {3}}, 4, 4);
}

TEST(Vectors, SoTheyAreWithSeveralLabelsARow) {
  check_against_plain_gaussians({{0, 3}, {1, 3}, {1, 2, 3}, {3}}, 4, 1);
}

TEST(Vectors, ACellIsAJsonArrayOrAsNumPyPrintsIt) {
  const VectorColumn column{"v", 3};
  std::array<float, 3> out{};
  for (const char* cell : {"[1,-0.5,2e-2]", " [ 1, -0.5 , 0.02 ] ", "[ 1.  -5.e-01\n  2.0e-02]"}) {
    EXPECT_EQ(read_vector(cell, "text", column, out), std::nullopt) << cell;
    EXPECT_EQ(out, (std::array{1.0F, -0.5F, 0.02F}));
  }
  for (const char* cell :
       {"", "[", "]", "[]", "1,2,3", "[1,2]", "[1,2,3,4]", "[1,2,3,]", "[,1,2,3]", "[1,,2,3]",
        "[1-2,3]", "[1,nan,3]", "[1,1e39,3]", "[1,null,3]", "[[1,2,3]]"}) {
    EXPECT_NE(read_vector(cell, "text", column, out), std::nullopt) << cell;
  }
  EXPECT_EQ(read_vector("", " ", column, out), std::nullopt);
  EXPECT_EQ(out, (std::array<float, 3>{}));
}

TEST(Vectors, TheLibraryLearnsFromThemAndRefusesRowsWithout) {
  const Schema schema{.vector = {"v", 2}};
  const std::array<std::string_view, 4> texts{};
  const std::array<std::string_view, 4> labels = {"east", "east", "north", "north"};
  std::array vectors = {9.0F, 1.0F, 1.0F, 0.0F, 0.0F, 5.0F, 0.1F, 1.0F};
  const Rows rows{.texts = texts, .labels = labels, .vectors = vectors};
  const Model model = Model::from_bytes(train(rows, {}, schema).to_bytes());
  EXPECT_EQ(model.schema(), schema);
  const Predictions predictions = model.predict(rows);
  for (std::size_t row = 0; row < 4; ++row)
    EXPECT_EQ(predictions[row].chosen[0].class_index, row / 2);

  EXPECT_THROW(model.predict({.texts = texts}), DataError);
  EXPECT_THROW(train(rows, {.kind = Kind::multinomial}, schema), UsageError);
  EXPECT_THROW(Trainer({}, {.vector = {"v", kMostVectorSize + 1}}), UsageError);
  vectors[3] = NAN;
  EXPECT_THROW(model.predict(rows), DataError);
  EXPECT_THROW(train(rows, {}, schema), DataError);
}

}  // namespace
}  // namespace bayesift
