#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/shards.hpp"
#include "model/description.hpp"
#include "model/weight_packer.hpp"

// A view is one Naive Bayes score of a row from one family of features. Each family has eight,
// which are worked out together, one in each lane of a vector. docs/method.md explains them.
//
// A feature's term in a view is a base for the class, plus a difference that is 0 for a class that
// lacks the feature. Parts that are the same for all classes are left out.

namespace bayesift {

enum class Likelihood {
  /// In the class, with kLightSmoothing times the smoothing.
  light,
  /// In the class, as the textbook has it.
  smoothed,
  /// In the other classes, negated.
  complement,
};

struct View {
  Likelihood likelihood;
  /// What each feature's term is multiplied by.
  Factor factor;
};

inline constexpr double kLightSmoothing = 0.03;
inline constexpr std::size_t kViews = 8;
inline constexpr std::array<View, kViews> kViewList = {{
    {Likelihood::smoothed, kPlain},
    {Likelihood::complement, kPlain},
    {Likelihood::light, kPlain},
    {Likelihood::smoothed, kRarity},
    {Likelihood::light, kRarity},
    {Likelihood::smoothed, kSkew},
    {Likelihood::light, kSkew},
    {Likelihood::complement, kSkew},
}};
inline constexpr std::size_t kTextbookView = 0;
inline constexpr std::size_t kTextbookComplementView = 1;

using ViewValues = std::array<float, kViews>;

/// log(1 + count / smoothing) for both smoothings. Whole counts are looked up.
class Gains {
 public:
  struct Pair {
    float light;
    float smoothed;
  };

  Gains(double alpha, std::size_t rows);

  Pair operator()(float count) const {
    // Adding 2^23 rounds to a whole number, which the low bits then hold.
    const float rounded = count + 0x1p23F;
    const auto whole =
        std::bit_cast<std::uint32_t>(rounded) - std::bit_cast<std::uint32_t>(0x1p23F);
    if (whole < size_ && rounded - 0x1p23F == count) [[likely]] {
      return table_[whole];
    }
    return work_out(count);
  }

  double alpha() const { return alpha_; }

 private:
  [[gnu::pure, gnu::noinline]] Pair work_out(float count) const;

  double alpha_;
  std::uint32_t size_;
  std::vector<Pair> table_;
};

/// What views are worked out against, besides the counts of features.
struct ViewContext {
  explicit ViewContext(const Description& description);

  /// Takes a row out of the classes' weights, in place of any that was taken out before.
  void leave_out(std::span<const std::uint32_t> classes, double weight);

  /// Each view's term for a feature that the class lacks, before any factor, given the counts of
  /// the class and of all classes, and the size of the vocabulary.
  std::array<double, kViews> bases(std::uint32_t class_index, double class_total, double all_total,
                                   double vocabulary) const;

  /// See usual_row_weight.
  float row_weight;
  Gains gains;
  /// The class of all rows, which has no complement, or else one past the last class.
  std::uint32_t all_rows_class;
  std::vector<double> class_weights;
  double all_weight;

  /// 1 for the classes of the row that is left out, else 0.
  std::vector<float> is_own;
  /// Without that row: the gain of all rows, each class's share of them, and its sum of squares.
  float rows_gain = 0;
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
struct ViewSums {
  /// The differences, by class.
  std::span<ViewValues> differences;
  /// By class: the counts of the features that fall out of the vocabulary without the row.
  std::span<double> lost_counts;
  double lost_features = 0;
  /// What the row had added to the counts of the features that stay.
  double removed = 0;
  FactorSums factors = {};
};

/// Adds `uses` to `sums`. A feature with a total below `floor` is not in the vocabulary.
void add_views(const FeatureRows& counts, float floor, const ViewContext& context,
               std::span<const FeatureUse> uses, ViewSums& sums);

/// Replaces each count of `features` by its differences, mixed by `mix`, and sets their factors.
void mix_views(FeatureRows& counts, Shard features, const ViewContext& context,
               const ViewValues& mix);

}  // namespace bayesift
