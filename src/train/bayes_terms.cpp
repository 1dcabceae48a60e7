#include "train/bayes_terms.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/bayes_terms.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bayesift::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, 16> d;
using Floats = hn::Vec<decltype(d)>;

/// Up to this many classes, all are taken to be present, and no loop's length depends on the data.
constexpr std::size_t kFewClasses = 4;
constexpr float kSkewDoubt = 3;

HWY_INLINE float sum_of(Floats lanes) { return hn::GetLane(hn::SumOfLanes(d, lanes)); }

/// log(1 + count / smoothing), to within 1e-6. Highway's Log takes three times as long, for digits
/// and special cases that are of no use here.
HWY_INLINE Floats gain(Floats count, double smoothing) {
  // A least-squares fit of (log(1 + x) - x) / x^2, for 1 + x within a factor sqrt(2) of 1.
  constexpr float kTerms[] = {-0.50001730F, 0.33315032F,  -0.24893104F,
                              0.20499622F,  -0.18783677F, 0.11968533F};
  constexpr hn::RebindToSigned<decltype(d)> integers;
  const Floats one = hn::Set(d, 1);
  const Floats scale = hn::Set(d, static_cast<float>(1 / smoothing));
  const auto bits = hn::BitCast(integers, hn::MulAdd(hn::Max(count, hn::Zero(d)), scale, one));
  const auto exponent = hn::ShiftRight<23>(
      hn::Sub(bits, hn::BitCast(integers, hn::Set(d, std::numbers::sqrt2_v<float> / 2))));
  const Floats x = hn::Sub(hn::BitCast(d, hn::Sub(bits, hn::ShiftLeft<23>(exponent))), one);
  const Floats square = hn::Mul(x, x);
  const auto pair = [&](int first) HWY_ATTR {
    return hn::MulAdd(hn::Set(d, kTerms[first + 1]), x, hn::Set(d, kTerms[first]));
  };
  const Floats rest = hn::MulAdd(hn::MulAdd(pair(4), square, pair(2)), square, pair(0));
  const Floats whole =
      hn::MulAdd(hn::ConvertTo(d, exponent), hn::Set(d, std::numbers::ln2_v<float>), x);
  return hn::MulAdd(rest, square, whole);
}

/// Adds the sum of each score's lanes to that score's entry of `out`.
HWY_INLINE void add_lanes(const Floats (&by_score)[kScoresPerFamily], FamilyScores& out) {
#if HWY_TARGET <= HWY_AVX2
  // Each step halves the lanes of a score, and so fits twice as many scores in a vector.
  const auto join = [](Floats low, Floats high) HWY_ATTR {
    return hn::Add(hn::ConcatEven(d, high, low), hn::ConcatOdd(d, high, low));
  };
  Floats all = join(join(join(by_score[0], by_score[1]), join(by_score[2], by_score[3])),
                    join(join(by_score[4], by_score[5]), join(by_score[6], by_score[7])));
  if (hn::Lanes(d) > kScoresPerFamily) all = join(all, all);
  alignas(64) float sums[2 * kScoresPerFamily];
  hn::Store(all, d, sums);
  for (std::size_t score = 0; score < kScoresPerFamily; ++score) out[score] += sums[score];
#else
  for (std::size_t score = 0; score < kScoresPerFamily; ++score)
    out[score] += sum_of(by_score[score]);
#endif
}

/// A block of features, less what the row that is left out had added to them. Arrays are by
/// feature.
class Features {
 public:
  HWY_INLINE Features(const SparseVectors& vectors, std::span<const FeatureUse> uses,
                      const BayesContext& context, CountBlock& block)
      : context_(context), block_(block), size((uses.size() + hn::Lanes(d) - 1) & -hn::Lanes(d)) {
    spread(vectors, uses);
    const Floats rows_gain = gain(hn::Set(d, context.rows_left), context.alpha);
    for (std::size_t i = 0; i < size; i += hn::Lanes(d)) {
      const Floats total = hn::Sub(hn::Load(d, totals + i), hn::Load(d, removed + i));
      const Floats own_gain = gain(total, context.alpha);
      hn::Store(total, d, left_ + i);
      hn::Store(own_gain, d, gains_ + i);
      hn::Store(hn::Set(d, 1), d, factors[kPlain] + i);
      hn::Store(hn::Max(hn::Sub(rows_gain, own_gain), hn::Zero(d)), d, factors[kRarity] + i);
      hn::Store(skew(i), d, factors[kSkew] + i);
    }
  }

  HWY_INLINE ~Features() {
    for (const std::uint32_t index : classes) {
      for (std::size_t i = 0; i < size; i += hn::Lanes(d))
        hn::Store(hn::Zero(d), d, counts_of(index) + i);
      block_.is_present[index] = 0;
    }
  }

  /// The counts of a class, which still include those of the row that is left out.
  HWY_INLINE float* counts_of(std::uint32_t class_index) const {
    return &block_.counts[class_index * block_.width];
  }

  /// Calls `visit(score, differences)` for a class and a vector of features from `i` on.
  template <class Visit>
  HWY_INLINE void for_each_score(std::uint32_t class_index, std::size_t i, Visit visit) const {
    const Floats own = count(class_index, i);
    const Floats others = gain(hn::Sub(hn::Load(d, left_ + i), own), context_.alpha);
    const Floats by_likelihood[] = {
        gain(own, context_.alpha * kLightSmoothing), gain(own, context_.alpha),
        class_index == context_.all_rows_class ? hn::Zero(d)
                                               : hn::Sub(hn::Load(d, gains_ + i), others)};
#pragma GCC unroll 8
    for (std::size_t score = 0; score < kScoresPerFamily; ++score) {
      const auto [likelihood, factor] = kBayesScores[score];
      visit(score,
            hn::Mul(by_likelihood[static_cast<int>(likelihood)], hn::Load(d, factors[factor] + i)));
    }
  }

 private:
  HWY_INLINE void spread(const SparseVectors& vectors, std::span<const FeatureUse> uses) {
    const SparseVectors::Head* const heads = vectors.heads.data();
    const Cell* const cells = vectors.cells.data();
    float* const counts = block_.counts.data();
    const std::size_t width = block_.width;
    std::uint32_t firsts[CountBlock::kWidest];
    std::uint32_t ends[CountBlock::kWidest];
    for (std::size_t i = 0; i < uses.size(); ++i) {
      const FeatureUse use = uses[i];
      firsts[i] = heads[use.feature].first_cell;
      ends[i] = heads[use.feature + 1].first_cell;
      __builtin_prefetch(cells + firsts[i]);
      totals[i] = heads[use.feature].total;
      times[i] = use.times;
      removed[i] = use.removed;
    }
    for (std::size_t i = uses.size(); i < size; ++i) totals[i] = times[i] = removed[i] = 0;

    std::uint32_t* const present = block_.present.data();
    std::uint32_t* const is_present = block_.is_present.data();
    const std::size_t all_classes = block_.is_present.size();
    if (all_classes <= kFewClasses) {
      for (std::uint32_t nth = 0; nth < all_classes; ++nth) {
        for (std::size_t i = 0; i < uses.size(); ++i) {
          const Cell cell = cells[std::min(firsts[i] + nth, ends[i] - 1)];
          counts[cell.class_index * width + i] = cell.value;
        }
      }
      classes = {present, all_classes};
      return;
    }
    if (!block_.shortlist.empty()) return spread_shortlist(vectors, uses);
    std::size_t found = 0;
    for (std::size_t i = 0; i < uses.size(); ++i) {
      for (const Cell cell : std::span(cells + firsts[i], cells + ends[i])) {
        counts[cell.class_index * width + i] = cell.value;
        if (found == all_classes) continue;
        present[found] = cell.class_index;
        found += 1 - std::exchange(is_present[cell.class_index], 1);
      }
    }
    classes = {present, found};
  }

  /// The other classes bear only on the skew, and their part of it follows from the moments.
  HWY_INLINE void spread_shortlist(const SparseVectors& vectors, std::span<const FeatureUse> uses) {
    classes = block_.shortlist;
    std::fill_n(skew_of_others_, size, 0);
    for (std::size_t i = 0; i < uses.size(); ++i) {
      auto [squares, by_shares] = block_.moments[uses[i].feature];
      const std::span<const Cell> cells = vectors[uses[i].feature];
      for (const std::uint32_t index : classes) {
        // This binary search takes no branch.
        const Cell* cell = cells.data();
        for (std::size_t left = cells.size(); left > 1; left -= left / 2) {
          cell += cell[left / 2].class_index <= index ? left / 2 : 0;
        }
        const float own = counts_of(index)[i] = cell->class_index == index ? cell->value : 0;
        squares -= double{own} * own;
        by_shares -= double{own} * context_.shares[index];
      }
      const double left = totals[i] - removed[i];
      const double room = std::abs(left) + kSkewDoubt * context_.row_weight;
      skew_of_others_[i] = static_cast<float>((squares - 2 * left * by_shares) / (room * room));
    }
  }

  HWY_INLINE Floats count(std::uint32_t class_index, std::size_t i) const {
    return hn::NegMulAdd(hn::Set(d, context_.is_own[class_index]), hn::Load(d, removed + i),
                         hn::Load(d, counts_of(class_index) + i));
  }

  /// The squared distance of the counts from the classes' shares; few counts can show little of it.
  HWY_INLINE Floats skew(std::size_t i) const {
    constexpr float kSkewScale = 8;
    // Scaled before they are squared, which large counts would not survive.
    const Floats total = hn::Load(d, left_ + i);
    const Floats room = hn::Add(hn::Abs(total), hn::Set(d, kSkewDoubt * context_.row_weight));
    const Floats scale = hn::Div(hn::Set(d, 1), room);
    const Floats all = hn::Mul(total, scale);
    Floats squares = hn::Mul(hn::Mul(all, all), hn::Set(d, context_.squared_shares));
    if (!block_.shortlist.empty()) squares = hn::Add(squares, hn::Load(d, skew_of_others_ + i));
    for (const std::uint32_t index : classes) {
      const Floats own = hn::Mul(count(index, i), scale);
      squares =
          hn::MulAdd(own, hn::NegMulAdd(all, hn::Set(d, 2 * context_.shares[index]), own), squares);
    }
    return hn::Mul(hn::Abs(squares), hn::Set(d, kSkewScale));
  }

  const BayesContext& context_;
  CountBlock& block_;
  alignas(64) float left_[CountBlock::kWidest];
  alignas(64) float gains_[CountBlock::kWidest];
  alignas(64) float skew_of_others_[CountBlock::kWidest];

 public:
  /// The number of features, rounded up to whole vectors.
  const std::size_t size;
  /// The classes that any of the features has a count in.
  std::span<const std::uint32_t> classes;
  alignas(64) float totals[CountBlock::kWidest];
  alignas(64) float times[CountBlock::kWidest];
  alignas(64) float removed[CountBlock::kWidest];
  alignas(64) float factors[kFactors][CountBlock::kWidest];
};

/// Adds all but the differences to `sums`, and makes each factor count as many times as its feature
/// is scored: never, if that is not in the vocabulary without the row.
HWY_INLINE void add_factors(Features& features, float floor, ScoreSums& sums) {
  constexpr float kFloatRounding = 1e-6F;
  alignas(64) float is_lost[CountBlock::kWidest];
  Floats lost = hn::Zero(d);
  Floats removed = lost;
  Floats factors[kFactors] = {lost, lost, lost};
  for (std::size_t i = 0; i < features.size; i += hn::Lanes(d)) {
    const Floats total = hn::Load(d, features.totals + i);
    const Floats own = hn::Load(d, features.removed + i);
    const Floats least = hn::Max(hn::Set(d, floor), hn::Mul(total, hn::Set(d, kFloatRounding)));
    const auto goes = hn::Lt(hn::Sub(total, own), least);
    const Floats was_in = hn::IfThenZeroElse(hn::Lt(total, hn::Set(d, floor)), hn::Set(d, 1));
    hn::Store(hn::IfThenElseZero(goes, was_in), d, is_lost + i);
    lost = hn::Add(lost, hn::Load(d, is_lost + i));
    removed = hn::Add(removed, hn::IfThenZeroElse(goes, own));
    const Floats times = hn::IfThenZeroElse(goes, hn::Load(d, features.times + i));
    for (std::size_t factor = 0; factor < kFactors; ++factor) {
      const Floats counted = hn::Mul(hn::Load(d, features.factors[factor] + i), times);
      hn::Store(counted, d, features.factors[factor] + i);
      factors[factor] = hn::Add(factors[factor], counted);
    }
  }
  for (std::size_t factor = 0; factor < kFactors; ++factor) {
    sums.factors[factor] += sum_of(factors[factor]);
  }
  sums.removed += sum_of(removed);
  if (sum_of(lost) == 0) return;
  sums.lost_features += sum_of(lost);
  for (const std::uint32_t index : features.classes) {
    Floats counts = hn::Zero(d);
    for (std::size_t i = 0; i < features.size; i += hn::Lanes(d)) {
      counts =
          hn::MulAdd(hn::Load(d, features.counts_of(index) + i), hn::Load(d, is_lost + i), counts);
    }
    sums.lost_counts[index] += sum_of(counts);
  }
}

void add_scores(const SparseVectors& counts, float floor, const BayesContext& context,
                std::span<const FeatureUse> uses, CountBlock& block, ScoreSums& sums) {
  for (const FeatureUse& use : uses) __builtin_prefetch(&counts.heads[use.feature]);
  for (std::size_t first = 0; first < uses.size(); first += block.width) {
    Features features(counts, uses.subspan(first, std::min(block.width, uses.size() - first)),
                      context, block);
    add_factors(features, floor, sums);
    for (const std::uint32_t index : features.classes) {
      Floats by_score[kScoresPerFamily];
      for (Floats& sum : by_score) sum = hn::Zero(d);
      for (std::size_t i = 0; i < features.size; i += hn::Lanes(d)) {
        features.for_each_score(index, i, [&](std::size_t score, Floats differences) HWY_ATTR {
          by_score[score] = hn::Add(by_score[score], differences);
        });
      }
      add_lanes(by_score, sums.differences[index]);
    }
  }
}

void mix_scores(const SparseVectors& counts, Shard shard, const BayesContext& context,
                const FamilyScores& mix, UnpackedWeights& weights) {
  CountBlock block(context.shares.size());
  std::array<FeatureUse, CountBlock::kWidest> uses{};
  for (std::size_t first = shard.begin; first < shard.end; first += block.width) {
    const std::size_t size = std::min(block.width, shard.end - first);
    for (std::size_t i = 0; i < size; ++i) uses[i].feature = first + i;
    const Features features(counts, {uses.data(), size}, context, block);
    for (const std::uint32_t index : features.classes) {
      for (std::size_t i = 0; i < features.size; i += hn::Lanes(d)) {
        Floats sum = hn::Zero(d);
        features.for_each_score(index, i, [&](std::size_t score, Floats differences) HWY_ATTR {
          sum = hn::MulAdd(differences, hn::Set(d, mix[score]), sum);
        });
        hn::Store(sum, d, features.counts_of(index) + i);
      }
    }
    for (std::size_t i = 0; i < size; ++i) {
      weights.factors[first + i] = {features.factors[kRarity][i], features.factors[kSkew][i]};
      Cell* weight = weights.cells.data() + counts.heads[first + i].first_cell;
      for (const auto [index, count] : counts[first + i]) {
        *weight++ = {index, features.counts_of(index)[i]};
      }
    }
  }
}

}  // namespace bayesift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift {
namespace {

/// With more classes, the features of a wide block have too few in common.
constexpr std::size_t kMostClassesOfWideBlock = 12;

}  // namespace

CountBlock::CountBlock(std::size_t classes)
    : width(classes <= kMostClassesOfWideBlock ? kWidest : 16),
      counts(classes * width, 0),
      present(classes),
      is_present(classes) {
  std::iota(present.begin(), present.end(), 0);
}

void add_scores(const SparseVectors& counts, float floor, const BayesContext& context,
                std::span<const FeatureUse> uses, CountBlock& block, ScoreSums& sums) {
  BAYESIFT_DISPATCH(add_scores)(counts, floor, context, uses, block, sums);
}

void mix_scores(const SparseVectors& counts, Shard vectors, const BayesContext& context,
                const FamilyScores& mix, UnpackedWeights& weights) {
  BAYESIFT_DISPATCH(mix_scores)(counts, vectors, context, mix, weights);
}

}  // namespace bayesift
#endif
