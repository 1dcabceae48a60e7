#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "base/memory.hpp"
#include "bayesift/execution.hpp"
#include "model/weights.hpp"

namespace bayesift {

/// A sparse matrix of features by classes. It holds counts at first, which training turns into
/// weights in place.
struct FeatureRows {
  struct Head {
    std::uint32_t first_cell;
    float total;
  };

  /// One for each feature, and one to mark the end.
  Buffer<Head> heads = {Head{0, 0}};
  Buffer<Cell> cells;
  /// For weights: one for each feature, or none if only the plain bases are used.
  Buffer<Factors> factors;

  std::size_t size() const { return heads.size() - 1; }

  std::span<const Cell> operator[](std::size_t feature) const {
    return {cells.data() + heads[feature].first_cell, cells.data() + heads[feature + 1].first_cell};
  }
  std::span<Cell> operator[](std::size_t feature) {
    return {cells.data() + heads[feature].first_cell, cells.data() + heads[feature + 1].first_cell};
  }

  /// Makes a feature of the cells that were appended since the last one.
  void end_feature(float total) {
    heads.back().total = total;
    heads.push_back({static_cast<std::uint32_t>(cells.size()), 0});
  }
};

/// Adds further weights of a feature to `sums`, by class. Called from several threads at once.
using ExtraWeights = std::function<void(std::size_t feature, double* sums)>;

struct PackedWeights {
  /// Without its index, which is to map each feature's key to its entry of `values`.
  FamilyWeights family;
  Buffer<std::uint32_t> values;
};

/// Lays out `weights`, plus `extra` if there is one, for the scoring kernel.
PackedWeights pack_weights(const FeatureRows& weights, Bases bases, const ExtraWeights& extra,
                           const Execution& execution);

}  // namespace bayesift
