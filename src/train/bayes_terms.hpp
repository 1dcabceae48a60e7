#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/shards.hpp"
#include "model/column_model.hpp"
#include "model/weight_packer.hpp"
#include "train/training_set.hpp"

// Each family of features gives eight Naive Bayes scores of a row, which are worked out together.
// docs/method.md explains them.
//
// A feature's term in a score is a base for the class, plus a difference that is 0 for a class that
// lacks the feature. Parts that are the same for all classes are left out.

namespace bayesift {

enum class Likelihood {
  /// The likelihood in the class, with kLightSmoothing times the smoothing.
  light,
  /// The likelihood in the class, as the textbook has it.
  smoothed,
  /// The likelihood in the other classes, negated.
  complement,
};

struct BayesScore {
  Likelihood likelihood;
  /// What each feature's term is multiplied by.
  Factor factor;
};

inline constexpr double kLightSmoothing = 0.03;
inline constexpr std::size_t kScoresPerFamily = 8;
inline constexpr std::array<BayesScore, kScoresPerFamily> kBayesScores = {{
    {Likelihood::smoothed, kPlain},
    {Likelihood::complement, kPlain},
    {Likelihood::light, kPlain},
    {Likelihood::smoothed, kRarity},
    {Likelihood::light, kRarity},
    {Likelihood::smoothed, kSkew},
    {Likelihood::light, kSkew},
    {Likelihood::complement, kSkew},
}};
inline constexpr std::size_t kTextbookScore = 0;
inline constexpr std::size_t kTextbookComplementScore = 1;

using FamilyScores = std::array<float, kScoresPerFamily>;

/// What scores are worked out against, besides the counts of features.
struct BayesContext {
  explicit BayesContext(const TrainingSet& set);

  /// Takes rows out of the classes' weights, in place of any that were taken out before.
  void leave_out(const Removal& removal);

  /// Each score's term for a feature that the class lacks, before any factor, given the counts of
  /// the class and of all classes, and the size of the vocabulary.
  std::array<double, kScoresPerFamily> bases(std::uint32_t class_index, double class_total,
                                             double all_total, double vocabulary) const;

  /// See usual_row_weight.
  float row_weight;
  double alpha;
  /// The class of all rows, which has no complement, or else one past the last class.
  std::uint32_t all_rows_class;
  std::vector<double> class_weights;
  double all_weight;

  /// Each class's share of the rows that are left out.
  std::vector<float> is_own;
  /// Without those rows: the weight of all rows, each class's share of them, and its sum of
  /// squares.
  float rows_left = 0;
  std::vector<float> shares;
  float squared_shares = 0;
};

/// A feature of a row: how many times it is scored, and how much of its count the row made.
struct FeatureUse {
  std::uint32_t feature;
  float times;
  float removed;
};

/// What a row's features of one family add up to, once the row is taken out of their counts.
struct ScoreSums {
  /// The differences, by class.
  std::span<FamilyScores> differences;
  /// By class: the counts of the features that fall out of the vocabulary without the row.
  std::span<double> lost_counts;
  double lost_features = 0;
  /// What the row had added to the counts of the features that stay.
  double removed = 0;
  FactorSums factors = {};
};

/// The sums of a vector's counts times themselves, and times their classes' shares.
struct CountMoments {
  double squares = 0;
  double by_shares = 0;
};

/// The counts of a few features, laid out by class so that a vector holds one of each. Scratch for
/// one thread.
struct CountBlock {
  static constexpr std::size_t kWidest = 64;

  explicit CountBlock(std::size_t classes);

  /// The most features that it holds.
  std::size_t width;
  /// There are `width` counts for each class, and all are 0 between uses.
  Buffer<float> counts;
  /// The classes that have a count.
  std::vector<std::uint32_t> present;
  std::vector<std::uint32_t> is_present;
  /// Unless this is empty, only these ascending classes are laid out and scored.
  std::span<const std::uint32_t> shortlist = {};
  /// With a shortlist: what the counts of each vector add up to, over all classes.
  std::span<const CountMoments> moments = {};
};

/// Adds `uses` to `sums`. Here and below, each feature has a count. A feature with a total below
/// `floor` is not in the vocabulary.
void add_scores(const SparseVectors& counts, float floor, const BayesContext& context,
                std::span<const FeatureUse> uses, CountBlock& block, ScoreSums& sums);

/// Writes to `weights` the factors of some `vectors`, and their differences mixed by `mix`.
void mix_scores(const SparseVectors& counts, Shard vectors, const BayesContext& context,
                const FamilyScores& mix, UnpackedWeights& weights);

}  // namespace bayesift
