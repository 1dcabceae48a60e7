#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/shards.hpp"
#include "model/weight_packer.hpp"

// A view is one Naive Bayes score of a row from one family of features. Each family has eight,
// which are worked out together, one in each lane of a vector.
//
// A feature's term in a view is its base for the class (see view_bases) plus a difference, which is
// 0 for a class that lacks the feature. Parts that are the same for all classes are left out.

namespace bayesift {

inline constexpr std::size_t kViews = 8;
using ViewValues = std::array<float, kViews>;

/// Else its smoothing is kLightSmoothing times as much.
constexpr bool is_fully_smoothed(std::size_t view) { return (view & 1) != 0; }
/// Scores a feature by how unlikely it is in the other classes, not how likely in the class.
constexpr bool is_complement(std::size_t view) { return (view & 2) != 0; }
/// Multiplies each term by the feature's rarity, log(1 + rows / total).
constexpr bool is_by_rarity(std::size_t view) { return (view & 4) != 0; }

inline constexpr std::size_t kTextbookView = 1;
inline constexpr std::size_t kTextbookComplementView = 3;
inline constexpr double kLightSmoothing = 0.03;

struct ViewSettings {
  double alpha;
  /// The weight of all rows.
  double rows;
  /// The class of all rows, which has no complement, or else one past the last class.
  std::uint32_t all_rows_class;

  double smoothing(std::size_t view) const {
    return is_fully_smoothed(view) ? alpha : alpha * kLightSmoothing;
  }
};

/// Each view's term for a feature that the class lacks, before any rarity, given the counts of the
/// class and of all classes, and the size of the vocabulary.
std::array<double, kViews> view_bases(const ViewSettings& settings, std::uint32_t class_index,
                                      double class_total, double all_total, double vocabulary);

/// A feature of a row: how many times it is scored, and how much of its count the row made.
struct FeatureUse {
  std::uint32_t feature;
  float times;
  float removed;
};

/// What a row's features of one family add up to, once the row is taken out of their counts.
struct ViewSums {
  /// The differences, by class.
  std::span<ViewValues> differences;
  /// By class: the counts of the features that fall out of the vocabulary without the row.
  std::span<double> lost_counts;
  double lost_features = 0;
  /// What the row had added to the counts of the features that stay.
  double removed = 0;
  FeatureTotals totals = {};
};

/// Adds `uses` to `sums`. `is_own` is 1 for each class of the row and 0 for the others.
void add_views(const FeatureRows& counts, float floor, const ViewSettings& settings,
               std::span<const FeatureUse> uses, const float* is_own, ViewSums& sums);

/// Replaces each count of `features` by its differences, mixed by `mix`, and each total by the
/// feature's rarity.
void mix_views(FeatureRows& counts, Shard features, const ViewSettings& settings,
               const ViewValues& mix);

}  // namespace bayesift
