#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/memory.hpp"
#include "base/shards.hpp"

namespace bayesift {

struct SvmRow {
  std::span<const std::uint32_t> features;
  std::span<const std::uint32_t> classes;
  float scale;
  float weight;
  /// With SvmData::squares, the sum of the squares of its values before its scale. A feature that
  /// it has twice has twice the value, and so four times the square.
  float sum_of_squares = 0;
};

struct SvmData {
  /// The order of the rows must be as good as random.
  std::span<const SvmRow> rows;
  std::size_t features;
  /// The squared value of each feature. Without them, each problem values a feature by the size of
  /// its Naive Bayes log-count ratio, to the power 0.75. A row's scale multiplies either.
  std::span<const float> squares;
  /// How many times to go through the rows.
  unsigned passes;
};

/// One class against the rest, on all rows but those `held_out`.
struct SvmProblem {
  std::uint32_t class_index;
  Shard held_out;
};

inline constexpr std::size_t kMostSvmLanes = 16;

/// How many problems this processor solves at once, each in a lane of a vector.
std::size_t svm_lanes();

/// The solutions of some problems, by lane. Solving again reuses its memory.
struct SvmSolutions {
  /// The weight is already multiplied by the feature's value.
  float weight(std::size_t feature, std::size_t lane) const {
    return features[stride * feature + lane];
  }
  /// The problem must have held the row out.
  float score(std::size_t row, std::size_t lane) const { return rows[3 * lanes * row + lane]; }

  std::size_t lanes = 0;
  std::size_t stride = 0;
  std::array<float, kMostSvmLanes> intercepts = {};
  /// For each feature, `stride` numbers: a vector of weights and, unless the data has them, one of
  /// squared values.
  Buffer<float> features;
  /// For each row, a vector of duals or scores, one of signs and one of curvatures.
  Buffer<float> rows;
};

/// Fits a squared-hinge linear SVM for each of up to svm_lanes() `problems`, by dual coordinate
/// descent.
void solve_svms(const SvmData& data, std::span<const SvmProblem> problems, SvmSolutions& solutions);

}  // namespace bayesift
