#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/memory.hpp"
#include "base/shards.hpp"

namespace bayesift {

/// How many classes are solved for at once, each in a lane of a vector.
inline constexpr std::size_t kSvmLanes = 8;
using SvmLanes = std::array<float, kSvmLanes>;

struct SvmRow {
  std::span<const std::uint32_t> features;
  std::span<const std::uint32_t> classes;
  float scale;
  float weight;
};

/// For each feature, `lanes` weights and then as many squared values. `lanes` is 1 or
/// kSvmLanes.
struct SvmTable {
  std::size_t lanes;
  Buffer<float> cells;

  /// The sums of the weights (half 0) or the squared values (half 1) of `features`.
  SvmLanes sum(std::span<const std::uint32_t> features, std::size_t half) const;
  /// Adds `amounts` to a half of each of `features`.
  void add(std::span<const std::uint32_t> features, std::size_t half, const SvmLanes& amounts);
  /// Adds `amounts` times the squared values to the weights of each of `features`.
  void step(std::span<const std::uint32_t> features, const SvmLanes& amounts);
};

struct SvmSolution {
  SvmTable table;
  SvmLanes intercepts = {};

  float weight(std::size_t feature, std::size_t lane) const {
    return table.cells[2 * table.lanes * feature + lane];
  }
  SvmLanes score(const SvmRow& row) const;
};

/// Fits a squared-hinge linear SVM by dual coordinate descent, for each of up to kSvmLanes
/// `classes` against the rest, on all `rows` but those `held_out`. A feature's value is the size of
/// its Naive Bayes log-count ratio to the power 0.75, times the row's scale; the solution's weights
/// include the former.
SvmSolution solve_svm(std::span<const SvmRow> rows, Shard held_out, std::size_t features,
                      Shard classes);

}  // namespace bayesift
