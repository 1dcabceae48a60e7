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
};

struct SvmData {
  /// The order of the rows must be as good as random.
  std::span<const SvmRow> rows;
  std::size_t features;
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
    return features[2 * lanes * feature + lane];
  }
  /// The problem must have held the row out.
  float score(std::size_t row, std::size_t lane) const { return rows[3 * lanes * row + lane]; }

  std::size_t lanes = 0;
  std::array<float, kMostSvmLanes> intercepts = {};
  /// For each feature, a vector of weights and one of squared values.
  Buffer<float> features;
  /// For each row, a vector of duals or scores, one of signs and one of curvatures.
  Buffer<float> rows;
};

/// Fits a squared-hinge linear SVM for each of up to svm_lanes() `problems`, by dual coordinate
/// descent. A feature's value is the size of its Naive Bayes log-count ratio to the power 0.75,
/// times the row's scale.
void solve_svms(const SvmData& data, std::span<const SvmProblem> problems, SvmSolutions& solutions);

}  // namespace bayesift
