#include "train/views.hpp"

#include <algorithm>
#include <cmath>

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/views.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace bayesift::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, kViews>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;

/// Works out the differences of the views from `first` on, as many as a vector has lanes:
///   multinomial  log(smoothing + count) - log(smoothing)
///   complement   log(smoothing + total) - log(smoothing + total - count)
class Terms {
 public:
  Terms() = default;
  HWY_INLINE Terms(const ViewSettings& settings, std::size_t first)
      : rows_(static_cast<float>(settings.rows)), all_rows_class_(settings.all_rows_class) {
    const auto load = [&](auto value_of) {
      ViewValues values{};
      for (std::size_t view = 0; view < kViews; ++view) values[view] = value_of(view);
      return values;
    };
    smoothing_ = hn::LoadU(d, &load([&](auto view) { return settings.smoothing(view); })[first]);
    complement_ = hn::LoadU(d, &load(is_complement)[first]);
    by_rarity_ = hn::LoadU(d, &load(is_by_rarity)[first]);
    sign_ = hn::NegMulAdd(complement_, hn::Set(d, 2), hn::Set(d, 1));
    open(1, 1);
  }

  /// Goes to a feature, whose terms are to count `times`. Returns its rarity.
  HWY_INLINE float open(float total, float times) {
    const Vector one = hn::Set(d, 1);
    const Vector rarity = hn::Log(d, hn::Set(d, 1 + rows_ / total));
    start_ = hn::Mul(complement_, hn::Set(d, total));
    inverse_ = hn::Div(one, hn::Add(start_, smoothing_));
    factor_ = hn::Mul(hn::MulAdd(by_rarity_, hn::Sub(rarity, one), one),
                      hn::Mul(sign_, hn::Set(d, times)));
    return hn::GetLane(rarity);
  }

  HWY_INLINE Vector differences(std::uint32_t class_index, float count) const {
    Vector counts = hn::Set(d, count);
    if (HWY_UNLIKELY(class_index == all_rows_class_))
      counts = hn::NegMulAdd(complement_, counts, counts);
    const Vector moved = hn::Max(hn::MulAdd(sign_, counts, start_), hn::Zero(d));
    return hn::Mul(factor_, hn::Log(d, hn::Mul(hn::Add(moved, smoothing_), inverse_)));
  }

 private:
  float rows_;
  std::uint32_t all_rows_class_;
  Vector smoothing_, complement_, by_rarity_, sign_;
  Vector start_, inverse_, factor_;
};

void add_views(const FeatureRows& counts, float floor, const ViewSettings& settings,
               std::span<const FeatureUse> uses, const float* is_own, ViewSums& sums) {
  constexpr std::size_t kAhead = 8;
  constexpr float kRoundingShare = 1e-6F;
  for (std::size_t first = 0; first < kViews; first += hn::Lanes(d)) {
    Terms terms(settings, first);
    FeatureTotals totals;
    double removed_in_all = 0;
    for (std::size_t i = 0; i < uses.size(); ++i) {
      __builtin_prefetch(&counts.heads[uses[std::min(i + 2 * kAhead, uses.size() - 1)].feature]);
      __builtin_prefetch(counts[uses[std::min(i + kAhead, uses.size() - 1)].feature].data());
      const auto [feature, times, removed] = uses[i];
      const float total = counts.heads[feature].scalar;
      if (total - removed < std::max(floor, total * kRoundingShare)) {
        if (first != 0 || total < floor) continue;
        sums.lost_features += 1;
        for (const auto [class_index, count] : counts[feature])
          sums.lost_counts[class_index] += count;
        continue;
      }
      totals.count += times;
      totals.rarity += times * terms.open(total - removed, times);
      removed_in_all += removed;
      for (const auto [class_index, count] : counts[feature]) {
        float* sum = &sums.differences[class_index][first];
        const Vector term = terms.differences(class_index, count - is_own[class_index] * removed);
        hn::StoreU(hn::Add(hn::LoadU(d, sum), term), d, sum);
      }
    }
    sums.totals = totals;
    sums.removed = removed_in_all;
  }
}

void mix_views(FeatureRows& counts, Shard features, const ViewSettings& settings,
               const ViewValues& mix) {
  std::array<Terms, kViews / hn::MaxLanes(d)> parts;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    parts[part] = Terms(settings, part * hn::Lanes(d));
  }
  for (std::size_t feature = features.begin; feature < features.end; ++feature) {
    const float total = counts.heads[feature].scalar;
    for (Terms& terms : parts) counts.heads[feature].scalar = terms.open(total, 1);
    for (auto& [class_index, value] : counts[feature]) {
      Vector sum = hn::Zero(d);
      for (std::size_t part = 0; part < parts.size(); ++part) {
        const Vector shares = hn::LoadU(d, &mix[part * hn::Lanes(d)]);
        sum = hn::MulAdd(shares, parts[part].differences(class_index, value), sum);
      }
      value = hn::GetLane(hn::SumOfLanes(d, sum));
    }
  }
}

}  // namespace bayesift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift {

std::array<double, kViews> view_bases(const ViewSettings& settings, std::uint32_t class_index,
                                      double class_total, double all_total, double vocabulary) {
  const double elsewhere =
      class_index == settings.all_rows_class ? all_total : all_total - class_total;
  std::array<double, kViews> bases{};
  for (std::size_t view = 0; view < kViews / 2; ++view) {
    // Relative to the sum over all classes, which keeps the numbers small.
    const double smoothing = settings.smoothing(view) * std::max(vocabulary, 1.0);
    const double part = std::max(is_complement(view) ? elsewhere : class_total, 0.0) + smoothing;
    const double log_share = std::log(part / (std::max(all_total, 0.0) + smoothing));
    bases[view] = bases[view + kViews / 2] = is_complement(view) ? log_share : -log_share;
  }
  return bases;
}

void add_views(const FeatureRows& counts, float floor, const ViewSettings& settings,
               std::span<const FeatureUse> uses, const float* is_own, ViewSums& sums) {
  BAYESIFT_DISPATCH(add_views)(counts, floor, settings, uses, is_own, sums);
}

void mix_views(FeatureRows& counts, Shard features, const ViewSettings& settings,
               const ViewValues& mix) {
  BAYESIFT_DISPATCH(mix_views)(counts, features, settings, mix);
}

}  // namespace bayesift
#endif
