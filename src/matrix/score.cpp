#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/matrix.hpp"
#include "matrix/blocks.hpp"

namespace bayesift::matrix {
namespace {

/// Calls `work(first, last)` in parallel on short runs of rows that have `width` numbers each.
void for_each_run(std::size_t rows, std::size_t width, const Execution& execution,
                  const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t parts = worthwhile_parts(rows * width);
  const std::size_t run = 1 + 2048 / (width + 1);
  parallel_for(execution, "predicting", parts, [&](std::size_t part, unsigned) {
    const std::size_t last = rows * (part + 1) / parts;
    for (std::size_t first = rows * part / parts; first < last; first += run) {
      work(first, std::min(first + run, last));
    }
  });
}

void score_blocks(const Matrix& matrix, const Terms& terms, std::span<double> scores,
                  const Execution& execution, void (*score)(const Block&, const Terms&, double*)) {
  expect_size("scores", scores.size(), matrix.rows * terms.classes);
  const std::size_t parts = worthwhile_parts(stored_values(matrix) * (1 + terms.classes / 8));
  for_each_block(matrix, parts, "predicting", execution, [&](const Block& block, std::size_t) {
    score(block, terms, scores.data() + block.first_row * terms.classes);
  });
}

std::size_t rows_of(std::span<const double> scores, std::size_t classes) {
  if (classes == 0) throw UsageError("scores need at least one class.");
  expect_size("scores", scores.size(), scores.size() / classes * classes);
  return scores.size() / classes;
}

}  // namespace

void linear_scores(const Matrix& matrix, std::span<const double> bias,
                   std::span<const double> weights, std::span<double> scores,
                   const Execution& execution) {
  expect_size("weights", weights.size(), bias.size() * matrix.features());
  score_blocks(matrix, {bias.size(), bias.data(), weights.data(), nullptr}, scores, execution,
               reads_as_sparse(matrix) ? kernels().score_sparse : kernels().score_dense);
}

void linear_scores_by_feature(const Matrix& matrix, std::span<const double> bias,
                              std::span<const double> weights, std::span<double> scores,
                              const Execution& execution) {
  if (!reads_as_sparse(matrix)) throw UsageError("weights by feature need a sparse matrix.");
  expect_size("weights", weights.size(), bias.size() * matrix.features());
  score_blocks(matrix, {bias.size(), bias.data(), weights.data(), nullptr}, scores, execution,
               kernels().score_sparse_by_feature);
}

void quadratic_scores(const Matrix& matrix, std::span<const double> bias,
                      std::span<const double> centres, std::span<const double> weights,
                      std::span<double> scores, const Execution& execution) {
  if (reads_as_sparse(matrix)) throw UsageError("quadratic scores need a dense matrix.");
  expect_size("centres", centres.size(), bias.size() * matrix.columns);
  expect_size("weights", weights.size(), bias.size() * matrix.columns);
  score_blocks(matrix, {bias.size(), bias.data(), weights.data(), centres.data()}, scores,
               execution, kernels().score_dense);
}

void normalize(std::span<double> scores, std::size_t classes, Scale scale,
               const Execution& execution) {
  const Kernels& kernel = kernels();
  const auto normalize_run = [&](std::size_t first, std::size_t last) {
    const std::span<double> run = scores.subspan(first * classes, (last - first) * classes);
    for (std::size_t start = 0; start < run.size(); start += classes) {
      const std::span<double> row = run.subspan(start, classes);
      const double highest = std::ranges::max(row);
      for (double& score : row) score -= highest;
    }
    Buffer<double> odds(run.size());
    kernel.exponentiate(run.data(), run.size(), odds.data());
    for (std::size_t start = 0; start < run.size(); start += classes) {
      const double total = std::reduce(odds.data() + start, odds.data() + start + classes);
      if (scale == Scale::linear) {
        for (std::size_t i = start; i < start + classes; ++i) run[i] = odds[i] / total;
      } else {
        const double log_total = std::log(total);
        for (double& score : run.subspan(start, classes)) score -= log_total;
      }
    }
  };
  for_each_run(rows_of(scores, classes), classes, execution, normalize_run);
}

void best_classes(std::span<const double> scores, std::size_t classes, std::span<std::int64_t> best,
                  const Execution& execution) {
  expect_size("best classes", best.size(), rows_of(scores, classes));
  for_each_run(best.size(), classes, execution, [&](std::size_t first, std::size_t last) {
    for (std::size_t row = first; row < last; ++row) {
      const std::span<const double> of_row = scores.subspan(row * classes, classes);
      // Finding the highest score takes no branches, unlike keeping track of its place.
      double highest = of_row[0];
      for (const double score : of_row) highest = std::max(highest, score);
      std::int64_t found = 0;
      for (std::size_t c = classes; c-- > 0;) {
        found = of_row[c] == highest ? static_cast<std::int64_t>(c) : found;
      }
      best[row] = found;
    }
  });
}

}  // namespace bayesift::matrix
