#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

#include "instruction_sets.hpp"
#include "train/small_algebra.hpp"
#include "train/softmax_fit.hpp"
#include "train/svm_solver.hpp"

namespace bayesift {
namespace {

/// Small whole numbers, whose sums and products are exact in any order.
std::vector<float> whole_numbers(std::size_t count, std::mt19937& random) {
  std::vector<float> numbers(count);
  for (float& number : numbers) number = static_cast<float>(random() % 17) - 8;
  return numbers;
}

TEST(SmallAlgebra, AgreesWithPlainLoops) {
  constexpr std::size_t kRows = 5;
  std::mt19937 random(1);
  for (const std::size_t width : {8, 40}) {
    const std::vector<float> matrix = whole_numbers(kRows * width, random);
    const std::vector<float> vector = whole_numbers(width, random);
    const std::vector<float> weights = whole_numbers(kRows, random);
    std::vector<float> plain_products(kRows);
    std::vector<float> plain_sums = vector;
    for (std::size_t cell = 0; cell < matrix.size(); ++cell) {
      plain_products[cell / width] += matrix[cell] * vector[cell % width];
      plain_sums[cell % width] += matrix[cell] * weights[cell / width];
    }
    on_each_instruction_set([&] {
      std::vector<float> products(kRows, 1);
      multiply(matrix.data(), vector, products);
      EXPECT_EQ(products, plain_products);
      std::vector<float> sums = vector;
      add_weighted_rows(matrix.data(), weights, sums);
      EXPECT_EQ(sums, plain_sums);
      std::vector<float> square(width * width, 1);
      add_outer_product(vector, 3, square.data());
      for (std::size_t row = 0; row < width; ++row) {
        for (std::size_t column = 0; column <= row; ++column) {
          ASSERT_EQ(square[row * width + column], 1 + 3 * vector[row] * vector[column]);
        }
      }
    });
  }
}

TEST(SmallAlgebra, SolvesFromTheLowerTriangle) {
  EXPECT_THAT(solve_positive_definite({4, 0, 0, 2, 5, 0, -1, 1, 3}, {-3, -5, 6}),
              testing::Pointwise(testing::DoubleNear(1e-12), {1.0, -2.0, 3.0}));
}

constexpr std::size_t kClasses = 4;
constexpr double kRegularization = 3;

/// The first views lean toward the right class; the others are noise, on several scales.
CaseBlock make_cases(std::size_t width, std::mt19937& random) {
  CaseBlock block;
  for (std::uint32_t row = 0; row < 100; ++row) {
    const auto right = static_cast<std::uint32_t>(random() % 6 % kClasses);
    const auto begin = static_cast<std::uint32_t>(block.rivals.size());
    block.cases.push_back({row, right, begin, begin + 3, 0.5F + static_cast<float>(row % 3)});
    for (std::uint32_t step = 1; step < kClasses; ++step) {
      block.rivals.push_back({static_cast<std::uint32_t>((right + step) % kClasses), 0.25});
      const std::vector<float> noise = whole_numbers(width, random);
      for (std::size_t view = 0; view < width; ++view) {
        block.leads.push_back(view < 3 ? noise[view] - 2 : noise[view] * (view % 8 + 0.1F));
      }
    }
  }
  return block;
}

/// What fit_softmax is to minimise.
double penalised_loss(std::span<const CaseBlock> blocks, const Coefficients& at,
                      std::span<const double> centre) {
  const std::size_t width = centre.size();
  double loss = 0;
  double rivals = 0;
  std::vector<double> squares(width);
  for (const CaseBlock& block : blocks) {
    for (const CaseBlock::Case& one : block.cases) {
      double sum = 1;
      for (std::size_t i = one.rivals_begin; i < one.rivals_end; ++i, ++rivals) {
        double odds = block.rivals[i].offset + at.intercepts[block.rivals[i].class_index] -
                      at.intercepts[one.right_class];
        for (std::size_t view = 0; view < width; ++view) {
          odds += at.views[view] * block.leads[i * width + view];
          squares[view] += std::pow(block.leads[i * width + view], 2);
        }
        sum += std::exp(odds);
      }
      loss += one.weight * std::log(sum);
    }
  }
  for (std::size_t view = 0; view < width; ++view) {
    const double variance = squares[view] / (2 * rivals) + 1;
    loss += kRegularization / 2 * variance * std::pow(at.views[view] - centre[view], 2);
  }
  for (const double intercept : at.intercepts) loss += kRegularization / 2 * intercept * intercept;
  return loss;
}

void expect_least_loss(std::size_t width) {
  std::mt19937 random(1);
  const std::vector<CaseBlock> blocks = {make_cases(width, random), make_cases(width, random)};
  std::vector<double> centre = {1, 0, 0, 0, 0.5};
  centre.resize(width);
  Coefficients fitted = fit_softmax(blocks, {centre, kRegularization, kClasses, kClasses - 1}, {});
  EXPECT_EQ(fitted.intercepts.back(), 0);
  EXPECT_EQ(std::ranges::min(fitted.views), 0);
  const double here = penalised_loss(blocks, fitted, centre);
  const auto gain_along = [&](double& coefficient, double least) {
    constexpr double kStep = 1e-4;
    coefficient += kStep;
    const double above = penalised_loss(blocks, fitted, centre);
    coefficient -= 2 * kStep;
    const double below = penalised_loss(blocks, fitted, centre);
    coefficient += kStep;
    const double slope = (above - below) / (2 * kStep);
    const double curvature = (above + below - 2 * here) / (kStep * kStep);
    const double move = std::max(-slope / curvature, least - coefficient);
    return -move * (slope + curvature * move / 2);
  };
  for (double& view : fitted.views) EXPECT_LT(gain_along(view, 0), 0.01);
  for (std::size_t c = 0; c + 1 < kClasses; ++c)
    EXPECT_LT(gain_along(fitted.intercepts[c], -HUGE_VAL), 0.01);
}

TEST(SoftmaxFit, EndsWhereNoCoefficientCanLowerTheLoss) {
  on_each_instruction_set([] { expect_least_loss(8); });
}

TEST(SoftmaxFit, DoesSoWithTooManyViewsForAHessian) { expect_least_loss(136); }

/// The problem of one class against the rest, in doubles. The last unknown is the intercept.
class PlainSvm {
 public:
  PlainSvm(std::span<const SvmRow> rows, std::size_t features, std::span<const float> given_squares,
           std::uint32_t own)
      : rows_(rows), own_(own), values_(features) {
    std::ranges::transform(given_squares, values_.begin(), [](double x) { return std::sqrt(x); });
    if (!given_squares.empty()) return;
    std::vector<double> inside(features, 2);
    std::vector<double> outside(features, 2);
    for (const SvmRow& row : rows) {
      for (const std::uint32_t f : row.features)
        (sign(row) > 0 ? inside : outside)[f] += row.weight;
    }
    const double balance =
        std::reduce(outside.begin(), outside.end()) / std::reduce(inside.begin(), inside.end());
    for (std::size_t f = 0; f < features; ++f)
      values_[f] = std::pow(std::abs(std::log(balance * inside[f] / outside[f])), 0.75);
    double squares = 0;
    double lengths = 0;
    for (const SvmRow& row : rows) {
      for (const std::uint32_t f : row.features) squares += row.weight * std::pow(values_[f], 2);
      lengths += row.weight / std::pow(row.scale, 2);
    }
    for (double& value : values_) value *= std::sqrt(2 * lengths / squares);
  }

  /// The share by which the loss of `solution` exceeds what plain descent gets to from there.
  double excess_share(const SvmSolutions& solution, std::size_t lane) const {
    std::vector<double> point;
    point.reserve(values_.size() + 1);
    for (const double value : values_) point.push_back(solution.weight(point.size(), lane) / value);
    point.push_back(solution.intercepts[lane] / kInterceptValue);
    const double start = descend(point);
    double least = start;
    for (int step = 0; step < 400; ++step) least = descend(point);
    return start / least - 1;
  }

 private:
  static constexpr double kErrorCost = 1;
  static constexpr double kInterceptValue = 0.447213595;

  double sign(const SvmRow& row) const { return row.classes[0] == own_ ? 1 : -1; }

  /// Returns the loss at `point`, and takes a small step down from there.
  double descend(std::vector<double>& point) const {
    double loss = std::inner_product(point.begin(), point.end(), point.begin(), 0.0) / 2;
    std::vector<double> gradient = point;
    for (const SvmRow& row : rows_) {
      double score = point.back() * kInterceptValue;
      for (const std::uint32_t f : row.features) score += point[f] * values_[f] * row.scale;
      const double error = std::max(1 - sign(row) * score, 0.0);
      loss += kErrorCost * row.weight * error * error;
      const double pull = 2 * kErrorCost * row.weight * error * sign(row);
      for (const std::uint32_t f : row.features) gradient[f] -= pull * values_[f] * row.scale;
      gradient.back() -= pull * kInterceptValue;
    }
    for (std::size_t i = 0; i < point.size(); ++i) point[i] -= 0.002 * gradient[i];
    return loss;
  }

  std::span<const SvmRow> rows_;
  std::uint32_t own_;
  std::vector<double> values_;
};

TEST(Svm, ComesNearTheLeastLossOfTheRowsThatAreNotHeldOut) {
  constexpr std::uint32_t kFeatures = 18;
  constexpr std::array<std::uint32_t, 3> kLabels = {0, 1, 2};
  std::mt19937 random(1);
  std::vector<std::vector<std::uint32_t>> features(80);
  std::vector<SvmRow> rows;
  for (std::vector<std::uint32_t>& own : features) {
    const std::size_t label = random() % 3;
    for (std::uint32_t f = 0; f < kFeatures; ++f) {
      if (random() % 10 < (f % 3 == label ? 4U : 2U)) own.push_back(f);
    }
    rows.push_back({own,
                    {&kLabels[label], 1},
                    1 / std::sqrt(static_cast<float>(own.size()) + 1),
                    static_cast<float>(1 + random() % 2)});
  }
  on_each_instruction_set([&] {
    SvmSolutions solutions;
    std::vector<float> squares;
    for (const std::size_t lanes : {1, 1, 3, 3, 7, 7, 16, 16}) {
      // Each width is tried with the features valued by their counts, and with given values.
      squares.resize(squares.empty() ? kFeatures : 0);
      std::iota(squares.begin(), squares.end(), 5.0F);
      for (float& square : squares) square /= 10;
      for (SvmRow& row : rows) {
        row.sum_of_squares = 0;
        for (const std::uint32_t f : row.features) row.sum_of_squares += (5.0F + f) / 10;
      }
      std::vector<SvmProblem> problems(std::min(lanes, svm_lanes()), {0, {0, 20}});
      problems.back() = {2, {60, 80}};
      const std::size_t lane = problems.size() - 1;
      const PlainSvm plain({rows.data(), 60}, kFeatures, squares, 2);
      solve_svms({rows, kFeatures, squares, 4}, problems, solutions);
      EXPECT_NEAR(plain.excess_share(solutions, lane), 0.05, 0.05);
      solve_svms({rows, kFeatures, squares, 40}, problems, solutions);
      EXPECT_NEAR(plain.excess_share(solutions, lane), 0, 1e-3);
      for (std::size_t row = 60; row < 80; ++row) {
        double score = solutions.intercepts[lane];
        for (const std::uint32_t f : features[row])
          score += rows[row].scale * solutions.weight(f, lane);
        EXPECT_NEAR(solutions.score(row, lane), score, 1e-5);
      }
    }
  });
}

}  // namespace
}  // namespace bayesift
