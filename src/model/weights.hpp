#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/bytes.hpp"
#include "model/feature_index.hpp"

namespace bayesift {

/// A number that belongs to a class: a count or a weight.
struct Cell {
  std::uint32_t class_index;
  float value;
};

/// What every feature of a family adds to each class: `plain`, and `rare` times its rarity. With
/// these taken out, a feature has weights only for the classes that it occurs in.
struct Bases {
  std::vector<double> plain;
  std::vector<double> rare;
};

/// With up to two classes a feature has one weight, the second class's lead, and it stands in the
/// index itself. With more, the index holds the place of a row of cells: a head, with the number of
/// cells and the rarity, then either a cell for each of some classes or a float for each of all.
constexpr bool weights_are_inline(std::size_t classes) { return classes <= 2; }
inline constexpr std::uint32_t kDenseRow = UINT32_MAX;

/// The floats of a dense row.
constexpr std::size_t dense_width(std::size_t classes) { return (classes + 3) / 4 * 4; }

/// The room that sums by class need: a power of two, so that a mask keeps any index inside.
constexpr std::size_t sums_width(std::size_t classes) {
  return std::bit_ceil(dense_width(classes));
}

/// How many features were added up, and the sum of their rarities.
struct FeatureTotals {
  double count = 0;
  double rarity = 0;
};

/// The weights of one family of features: words, phrases of one length, or character grams.
struct FamilyWeights {
  std::size_t classes = 0;
  SharedBytes index_bytes;
  SharedBytes row_bytes;
  Bases bases;

  FeatureIndex index() const { return index_bytes.as<Bucket>(); }

  /// The scoring kernel. Adds the weights behind index `values`, less their bases, to `sums`, which
  /// has room for sums_width(classes).
  void add_rows(std::span<const std::uint32_t> values, double* sums, FeatureTotals& totals) const;
  void add_bases(const FeatureTotals& totals, double* sums) const;

  void add(std::span<const std::uint32_t> values, double* sums) const {
    FeatureTotals totals;
    add_rows(values, sums, totals);
    add_bases(totals, sums);
  }
};

}  // namespace bayesift
