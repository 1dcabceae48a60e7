#pragma once

#include <algorithm>
#include <array>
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

/// What a feature's terms may be multiplied by: 1, its rarity or its skew.
enum Factor : std::size_t { kPlain, kRarity, kSkew, kFactors };
struct Factors {
  float rarity;
  float skew;
};
/// Each factor, summed over some features.
using FactorSums = std::array<double, kFactors>;

/// For each factor, what every feature of a family adds to each class, times that factor. With
/// these taken out, a feature has weights only for the classes that it occurs in.
using Bases = std::array<std::vector<double>, kFactors>;

inline Bases zero_bases(std::size_t classes) {
  Bases bases;
  bases.fill(std::vector<double>(classes));
  return bases;
}

/// How the weight vector of a feature starts. Then come `cells` Cells or, in a dense vector, a
/// float for each class.
struct VectorHead {
  std::uint32_t cells;
  Factors factors;
};
inline constexpr std::size_t kHeadUnits = sizeof(VectorHead) / sizeof(std::uint32_t);

inline VectorHead head_of(const std::uint32_t* vector) {
  return {vector[0], {std::bit_cast<float>(vector[1]), std::bit_cast<float>(vector[2])}};
}

/// With up to two classes a feature has one weight, the second class's lead, and it stands in the
/// index itself. With more, the index holds the place of its vector, counted in 32-bit units.
constexpr bool weights_are_inline(std::size_t classes) { return classes <= 2; }
inline constexpr std::uint32_t kDenseVector = UINT32_MAX;

/// The floats of a dense vector.
constexpr std::size_t dense_width(std::size_t classes) { return (classes + 3) / 4 * 4; }

/// The room that sums by class need: a power of two, so that a mask keeps any index inside.
constexpr std::size_t sums_width(std::size_t classes) {
  return std::bit_ceil(dense_width(classes));
}

/// A multiple of a number for each class.
struct Term {
  double times;
  const double* by_class;
};

/// Writes the sum of `terms` for each class. One of them may be `sums` itself.
void sum_terms(std::span<const Term> terms, std::span<double> sums);

/// The weights of one family of features: words, phrases of one length, or character grams.
struct FamilyWeights {
  std::size_t classes = 0;
  SharedBytes index_bytes;
  SharedBytes vector_bytes;
  Bases bases;

  FeatureIndex index() const { return index_bytes.as<Bucket>(); }

  /// Starts to load the first vectors that add_vectors will need for `values`.
  void prefetch(std::span<const std::uint32_t> values) const;
  /// The scoring kernel. Adds the weights behind index `values`, less their bases, to `sums`, which
  /// has room for sums_width(classes).
  void add_vectors(std::span<const std::uint32_t> values, double* sums, FactorSums& factors) const;
  /// Writes from `terms` on what those vectors lacked, times `scale`, and returns the end.
  Term* list_bases(const FactorSums& factors, double scale, Term* terms) const;

  /// The whole weight behind a `value` that add_vectors has taken, for one class less that for
  /// another.
  double lead(std::uint32_t value, std::uint32_t winner, std::uint32_t rival) const;

  /// Adds the whole weights.
  void add(std::span<const std::uint32_t> values, double* sums) const;
};

inline std::vector<FeatureIndex> indexes_of(std::span<const FamilyWeights> families) {
  std::vector<FeatureIndex> indexes(families.size());
  std::ranges::transform(families, indexes.begin(), &FamilyWeights::index);
  return indexes;
}

}  // namespace bayesift
