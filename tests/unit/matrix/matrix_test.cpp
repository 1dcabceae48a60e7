#include "bayesift/matrix.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "bayesift/errors.hpp"
#include "instruction_sets.hpp"

namespace bayesift::matrix {
namespace {

using Numbers = std::vector<double>;

auto is_near(const Numbers& expected) {
  return testing::Pointwise(testing::DoubleNear(1e-10), expected);
}

/// A random problem in dense and sparse form, with the plain twin of each kernel.
struct Problem {
  explicit Problem(unsigned seed) : random(seed) {
    for (std::size_t cell = 0; cell < rows * columns; ++cell) {
      const auto value = static_cast<std::int32_t>(random() % 3 * (random() % 5));
      values.push_back(value);
      if (value != 0) {
        stored.push_back(static_cast<float>(value));
        stored_columns.push_back(static_cast<std::int32_t>(cell % columns));
      }
      if ((cell + 1) % columns != 0) continue;
      starts.push_back(static_cast<std::int64_t>(stored.size()));
      class_of_row.push_back(static_cast<std::int64_t>(random() % classes));
    }
  }

  Numbers draw(std::size_t count) {
    Numbers numbers(count);
    for (double& number : numbers) number = std::uniform_real_distribution(0.1, 2.0)(random);
    return numbers;
  }

  Matrix dense() const { return {rows, columns, values.data(), Dense{std::ptrdiff_t(columns), 1}}; }
  Matrix sparse() const {
    return {rows, columns, stored.data(), Sparse{std::span(starts), std::span(stored_columns)}};
  }
  Targets targets() const { return {classes, class_of_row, row_weights}; }

  /// The weighted sums of `term(value, cell of the table)`.
  template <class Term>
  Numbers plain_sums(Term term) const {
    Numbers sums(classes * columns);
    for (std::size_t cell = 0; cell < values.size(); ++cell) {
      const std::size_t place = class_of_row[cell / columns] * columns + cell % columns;
      sums[place] += row_weights[cell / columns] * term(values[cell], place);
    }
    return sums;
  }

  template <class Term>
  Numbers plain_scores(Term term) const {
    Numbers scores;
    for (std::size_t cell = 0; cell < rows * classes; ++cell) {
      double score = bias[cell % classes];
      for (std::size_t column = 0; column < columns; ++column) {
        const std::size_t place = cell % classes * columns + column;
        score += weights[place] * term(values[cell / classes * columns + column], place);
      }
      scores.push_back(score);
    }
    return scores;
  }

  std::mt19937 random;
  std::size_t rows = 1 + random() % 130;
  std::size_t columns = 1 + random() % 40;
  std::size_t classes = 1 + random() % 11;
  Numbers row_weights = draw(rows);
  Numbers bias = draw(classes);
  Numbers weights = draw(classes * columns);
  std::vector<std::int32_t> values;
  std::vector<float> stored;
  std::vector<std::int32_t> stored_columns;
  std::vector<std::int64_t> starts = {0};
  std::vector<std::int64_t> class_of_row;
};

void on_random_problems(const std::function<void(Problem&)>& check) {
  on_each_instruction_set([&] {
    for (unsigned seed = 0; seed < 25; ++seed) {
      SCOPED_TRACE(seed);
      Problem problem(seed);
      check(problem);
    }
  });
}

TEST(Matrix, SumsAndLinearScoresMatchPlainLoops) {
  on_random_problems([](Problem& p) {
    for (Matrix matrix : {p.dense(), p.sparse()}) {
      if (p.random() % 2 == 0) matrix.binarize = 2;
      const auto term = [&](double value, std::size_t) {
        return matrix.binarize ? double(value > 2) : value;
      };
      Numbers sums(p.weights.size());
      sum_by_class(matrix, p.targets(), sums);
      EXPECT_THAT(sums, is_near(p.plain_sums(term)));
      Numbers scores(p.rows * p.classes);
      linear_scores(matrix, p.bias, p.weights, scores);
      EXPECT_THAT(scores, is_near(p.plain_scores(term)));
    }
  });
}

TEST(Matrix, TransposedWeightsGiveTheSameScores) {
  on_random_problems([](Problem& p) {
    Numbers transposed;
    for (std::size_t cell = 0; cell < p.weights.size(); ++cell) {
      transposed.push_back(p.weights[cell % p.classes * p.columns + cell / p.classes]);
    }
    Numbers scores(p.rows * p.classes);
    linear_scores_by_feature(p.sparse(), p.bias, transposed, scores);
    EXPECT_THAT(scores, is_near(p.plain_scores([](double value, std::size_t) { return value; })));
  });
}

TEST(Matrix, MomentsAndQuadraticScoresMatchPlainLoops) {
  on_random_problems([](Problem& p) {
    Numbers means(p.weights.size());
    Numbers variances(p.weights.size());
    moments_by_class(p.dense(), p.targets(), means, variances);
    const Numbers totals = p.plain_sums([](double, std::size_t) { return 1; });
    const auto squared = [&](double x, std::size_t at) { return std::pow(x - means[at], 2); };
    EXPECT_THAT(means, is_near(p.plain_sums([&](double x, auto at) { return x / totals[at]; })));
    EXPECT_THAT(
        variances,
        is_near(p.plain_sums([&](double x, auto at) { return squared(x, at) / totals[at]; })));
    Numbers scores(p.rows * p.classes);
    quadratic_scores(p.dense(), p.bias, means, p.weights, scores);
    EXPECT_THAT(scores, is_near(p.plain_scores(squared)));
  });
}

TEST(Matrix, ProbabilitiesMatchPlainExponentials) {
  on_random_problems([](Problem& p) {
    Numbers scores = p.draw(p.rows * p.classes);
    if (p.classes > 1) scores.back() = -std::numeric_limits<double>::infinity();
    Numbers expected;
    for (std::size_t cell = 0; cell < scores.size(); ++cell) {
      double total = 0;
      for (std::size_t c = 0; c < p.classes; ++c) {
        total += std::exp(scores[cell - cell % p.classes + c]);
      }
      expected.push_back(std::exp(scores[cell]) / total);
    }
    normalize(scores, p.classes, Scale::linear);
    EXPECT_THAT(scores, is_near(expected));
  });
}

TEST(Matrix, ABadValueIsFoundWhereverItIs) {
  on_random_problems([](Problem& p) {
    for (const double bad : {std::nan(""), std::numeric_limits<double>::infinity(), -1.0}) {
      Numbers values = p.draw(p.values.size());
      const std::size_t at = p.random() % values.size();
      values[0] = -0.0;
      values[at] = bad;
      Matrix matrix = p.dense();
      matrix.values = values.data();
      matrix.allow_negative = false;
      const std::string place =
          "row " + std::to_string(at / p.columns) + ", column " + std::to_string(at % p.columns);
      EXPECT_THAT([&] { sum_by_class(matrix, p.targets(), p.weights); },
                  testing::ThrowsMessage<DataError>(testing::StartsWith(place + ":")));
    }
  });
}

TEST(Matrix, DamagedSparseIndicesAreRefused) {
  Problem p(1);
  p.stored_columns.back() = -1;
  EXPECT_THROW(sum_by_class(p.sparse(), p.targets(), p.weights), DataError);
  p.stored_columns.back() = 0;
  p.starts.back() += 1;
  EXPECT_THROW(sum_by_class(p.sparse(), p.targets(), p.weights), DataError);
}

}  // namespace
}  // namespace bayesift::matrix
