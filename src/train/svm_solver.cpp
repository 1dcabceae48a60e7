#include "train/svm_solver.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace bayesift {
namespace {

/// The usual C: what errors cost, against the size of the weights.
constexpr float kErrorCost = 2;
constexpr float kTolerance = 0.3F;
constexpr float kSmoothing = 2;
constexpr std::size_t kFeaturesPerLine = 16;
constexpr int kMostPasses = 30;
/// More than one row of the usual weight.
constexpr float kRepeated = 1.5F;

/// A row that is trained on, with its state in each lane.
struct Example {
  const SvmRow* row;
  /// 1 for a row of the class, else -1.
  SvmLanes sign = {};
  SvmLanes curvature = {};
  SvmLanes dual = {};
};

/// Leaves the square of each feature's value in `table`, with weights of 0.
void find_values(std::span<const Example> examples, SvmTable& table) {
  const std::size_t lanes = table.lanes;
  for (const Example& example : examples) {
    for (const std::size_t half : {0, 1}) {
      SvmLanes amounts{};
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        if ((example.sign[lane] > 0) == (half == 0)) amounts[lane] = example.row->weight;
      }
      if (amounts != SvmLanes{}) table.add(example.row->features, half, amounts);
    }
  }
  std::array<double, 2 * kSvmLanes> norms{};
  for (std::size_t first = 0; first < table.cells.size(); first += 2 * lanes) {
    for (std::size_t i = 0; i < 2 * lanes; ++i) norms[i] += table.cells[first + i] + kSmoothing;
  }
  SvmLanes balances{};
  for (std::size_t lane = 0; lane < lanes; ++lane)
    balances[lane] = static_cast<float>(norms[lanes + lane] / norms[lane]);
  for (std::size_t first = 0; first < table.cells.size(); first += 2 * lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const float inside = std::exchange(table.cells[first + lane], 0);
      float& outside = table.cells[first + lanes + lane];
      const float ratio =
          std::abs(std::log(balances[lane] * (inside + kSmoothing) / (outside + kSmoothing)));
      outside = ratio * std::sqrt(ratio) * static_cast<float>(inside + outside >= kRepeated);
    }
  }
}

/// Sets the examples' curvatures, and returns what makes their mean squared norm 1.
SvmLanes normalise(std::span<Example> examples, const SvmTable& table) {
  std::array<double, kSvmLanes> total{};
  for (Example& example : examples) {
    example.curvature = table.sum(example.row->features, 1);
    for (std::size_t lane = 0; lane < table.lanes; ++lane) {
      total[lane] += example.curvature[lane] *= example.row->scale * example.row->scale;
    }
  }
  SvmLanes factors{};
  for (std::size_t lane = 0; lane < table.lanes; ++lane) {
    if (total[lane] > 1e-12) factors[lane] = static_cast<float>(examples.size() / total[lane]);
    // The intercept is a feature of value 1.
    for (Example& example : examples)
      example.curvature[lane] = example.curvature[lane] * factors[lane] + 1;
  }
  return factors;
}

/// Moves each example's dual to its best value, and returns the largest slope that it met.
float descend(std::span<Example* const> order, const SvmLanes& factors, SvmSolution& solution) {
  float steepest = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (i + 2 < order.size()) {
      __builtin_prefetch(order[i + 2]);
      const std::span<const std::uint32_t> next = order[i + 1]->row->features;
      for (std::size_t at = 0; at < next.size(); at += kFeaturesPerLine)
        __builtin_prefetch(&next[at]);
    }
    Example& example = *order[i];
    const SvmRow& row = *example.row;
    const SvmLanes scores = solution.score(row);
    const float softness = 1 / (2 * kErrorCost * row.weight);
    SvmLanes steps{};
    for (std::size_t lane = 0; lane < solution.table.lanes; ++lane) {
      const float dual = example.dual[lane];
      const float slope = example.sign[lane] * scores[lane] - 1 + softness * dual;
      steepest = std::max({steepest, -slope, dual > 0 ? slope : 0});
      example.dual[lane] = std::max(dual - slope / (example.curvature[lane] + softness), 0.0F);
      const float move = (example.dual[lane] - dual) * example.sign[lane];
      solution.intercepts[lane] += move;
      steps[lane] = move * factors[lane] * row.scale;
    }
    if (steps != SvmLanes{}) solution.table.step(row.features, steps);
  }
  return steepest;
}

}  // namespace

SvmLanes SvmSolution::score(const SvmRow& row) const {
  SvmLanes scores = table.sum(row.features, 0);
  for (std::size_t lane = 0; lane < kSvmLanes; ++lane) {
    scores[lane] = scores[lane] * row.scale + intercepts[lane];
  }
  return scores;
}

SvmSolution solve_svm(std::span<const SvmRow> rows, Shard held_out, std::size_t features,
                      Shard classes) {
  const std::size_t lanes = classes.size() == 1 ? 1 : kSvmLanes;
  SvmSolution solution{{lanes, Buffer<float>(2 * lanes * features, 0)}};
  std::vector<Example> examples;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (row >= held_out.begin && row < held_out.end) continue;
    Example& example = examples.emplace_back(Example{&rows[row]});
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      // Spare lanes repeat the last class, and so converge with it.
      const std::size_t class_index = std::min(classes.begin + lane, classes.end - 1);
      example.sign[lane] = std::ranges::binary_search(rows[row].classes, class_index) ? 1 : -1;
    }
  }
  find_values(examples, solution.table);
  const SvmLanes factors = normalise(examples, solution.table);

  std::vector<Example*> order;
  order.reserve(examples.size());
  for (Example& example : examples) order.push_back(&example);
  // The standard fixes this generator's numbers, though not what std::shuffle makes of them.
  std::mt19937_64 random;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    for (std::size_t left = order.size(); left > 1; --left)
      std::swap(order[left - 1], order[random() % left]);
    if (descend(order, factors, solution) < kTolerance) break;
  }
  return solution;
}

}  // namespace bayesift
