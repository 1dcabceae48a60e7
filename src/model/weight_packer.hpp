#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "base/memory.hpp"
#include "bayesift/class_count.hpp"
#include "bayesift/execution.hpp"
#include "model/weights.hpp"

namespace bayesift {

/// A list of vectors of counts or weights, each with a cell for only some of the classes.
struct SparseVectors {
  struct Head {
    std::uint32_t first_cell;
    float total;
  };

  /// There is one for each vector, and one to mark the end.
  Buffer<Head> heads = {Head{0, 0}};
  Buffer<Cell> cells;

  std::size_t size() const { return heads.size() - 1; }

  std::span<const Cell> operator[](std::size_t vector) const {
    return {cells.data() + heads[vector].first_cell, cells.data() + heads[vector + 1].first_cell};
  }

  /// Makes a vector of the cells that were appended since the last one.
  void end_vector(float total) {
    heads.back().total = total;
    heads.push_back({static_cast<std::uint32_t>(cells.size()), 0});
  }
};

/// Adds further weights of a vector to `sums`, by class. Several threads call it at once.
using ExtraWeights = std::function<void(std::size_t vector, double* sums)>;

/// The weights of one family, before they are laid out for scoring. A feature's weight for a class
/// is the sum of its cell, the bases and the extras.
struct UnpackedWeights {
  /// Starts with no weights for the vectors of `counts`, which must outlive it.
  UnpackedWeights(const SparseVectors& counts, std::size_t classes)
      : heads(counts.heads), bases(zero_bases(classes)) {}

  std::span<const SparseVectors::Head> heads;
  /// There is one for each cell of the counts.
  Buffer<Cell> cells;
  /// There is one for each vector, or none if only the plain bases are used.
  Buffer<Factors> factors;
  Bases bases;
  std::vector<ExtraWeights> extras;

  std::size_t size() const { return heads.size() - 1; }

  std::span<const Cell> cells_of(std::size_t vector) const {
    return {cells.data() + heads[vector].first_cell, cells.data() + heads[vector + 1].first_cell};
  }
};

struct PackedWeights {
  /// It still lacks its index, which is to map each feature's key to its entry of `values`.
  FamilyWeights family;
  Buffer<std::uint32_t> values;
};

/// Lays out `weights` for the scoring kernel.
PackedWeights pack_weights(const UnpackedWeights& weights, const Execution& execution);

/// The weights of a family whose features are listed one by one, with no bases.
class ListedWeights {
 public:
  /// Adds a feature that is not yet listed.
  void add(Key key, std::span<const ClassCount> weights);

  bool is_empty() const { return entries_.empty(); }

  /// Lays them out for the scoring kernel, with their index.
  FamilyWeights pack(std::size_t classes, const Execution& execution) &&;

 private:
  Buffer<IndexEntry> entries_;
  SparseVectors vectors_;
};

}  // namespace bayesift
