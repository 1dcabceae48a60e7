#include "train/views.hpp"

#include <algorithm>
#include <cmath>

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/views.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bayesift::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, kViews> d;

/// 1 for the views whose `field` is `value`, else 0.
template <class Field, class Value>
constexpr ViewValues lanes_where(Field View::*field, Value value) {
  ViewValues lanes{};
  for (std::size_t view = 0; view < kViews; ++view) lanes[view] = kViewList[view].*field == value;
  return lanes;
}
constexpr ViewValues kLightLanes = lanes_where(&View::likelihood, Likelihood::light);
constexpr ViewValues kSmoothedLanes = lanes_where(&View::likelihood, Likelihood::smoothed);
constexpr ViewValues kComplementLanes = lanes_where(&View::likelihood, Likelihood::complement);
constexpr ViewValues kPlainLanes = lanes_where(&View::factor, kPlain);
constexpr ViewValues kRarityLanes = lanes_where(&View::factor, kRarity);
constexpr ViewValues kSkewLanes = lanes_where(&View::factor, kSkew);

/// A feature's counts, less what the row that is left out had added to them.
class Feature {
 public:
  HWY_INLINE Feature(const ViewContext& context, std::span<const Cell> cells, float total,
                     float removed)
      : context_(context),
        total_(total - removed),
        removed_(removed),
        gain_(context.gains(total_).smoothed) {
    // Skew is the squared distance of the counts from the classes' shares; few counts can show
    // little of it.
    constexpr float kSkewScale = 8;
    constexpr float kSkewDoubt = 3;
    // Scaled before they are squared, which large counts would not survive.
    const float scale = 1 / (total_ + kSkewDoubt * context.row_weight);
    const float all = total_ * scale;
    float squares = all * all * context.squared_shares;
    for (const Cell cell : cells) {
      const float own = count(cell) * scale;
      squares += own * (own - 2 * all * context.shares[cell.class_index]);
    }
    factors = {std::max(context.rows_gain - gain_, 0.0F), kSkewScale * std::abs(squares)};
  }

  /// The factors of the views from `first` on, as many as a vector has lanes.
  HWY_INLINE auto factor_lanes(std::size_t first) const {
    const auto plain = hn::LoadU(d, &kPlainLanes[first]);
    const auto rarity =
        hn::MulAdd(hn::LoadU(d, &kRarityLanes[first]), hn::Set(d, factors.rarity), plain);
    return hn::MulAdd(hn::LoadU(d, &kSkewLanes[first]), hn::Set(d, factors.skew), rarity);
  }

  /// The differences of those views, before their factors.
  HWY_INLINE auto differences(Cell cell, std::size_t first) const {
    const Gains::Pair own = context_.gains(count(cell));
    const bool has_complement = cell.class_index != context_.all_rows_class;
    const float complement =
        has_complement ? gain_ - context_.gains(total_ - count(cell)).smoothed : 0;
    auto sum = hn::Mul(hn::LoadU(d, &kLightLanes[first]), hn::Set(d, own.light));
    sum = hn::MulAdd(hn::LoadU(d, &kSmoothedLanes[first]), hn::Set(d, own.smoothed), sum);
    return hn::MulAdd(hn::LoadU(d, &kComplementLanes[first]), hn::Set(d, complement), sum);
  }

  Factors factors = {};

 private:
  HWY_INLINE float count(Cell cell) const {
    return cell.value - context_.is_own[cell.class_index] * removed_;
  }

  const ViewContext& context_;
  float total_;
  float removed_;
  float gain_;
};

void add_views(const FeatureRows& counts, float floor, const ViewContext& context,
               std::span<const FeatureUse> uses, ViewSums& result) {
  constexpr std::size_t kAhead = 8;
  constexpr float kFloatRounding = 1e-6F;
  ViewSums sums = result;
  for (std::size_t i = 0; i < uses.size(); ++i) {
    if (i + 2 * kAhead < uses.size()) {
      __builtin_prefetch(&counts.heads[uses[i + 2 * kAhead].feature]);
      __builtin_prefetch(counts[uses[i + kAhead].feature].data());
    }
    const auto [number, times, removed] = uses[i];
    const std::span<const Cell> cells = counts[number];
    const float total = counts.heads[number].total;
    if (total - removed < std::max(floor, total * kFloatRounding)) {
      if (total < floor) continue;
      sums.lost_features += 1;
      for (const auto [class_index, count] : cells) sums.lost_counts[class_index] += count;
      continue;
    }
    const Feature feature(context, cells, total, removed);
    sums.removed += removed;
    sums.factors[kPlain] += times;
    sums.factors[kRarity] += times * feature.factors.rarity;
    sums.factors[kSkew] += times * feature.factors.skew;
    for (std::size_t first = 0; first < kViews; first += hn::Lanes(d)) {
      const auto factors = hn::Mul(feature.factor_lanes(first), hn::Set(d, times));
      for (const Cell cell : cells) {
        float* sum = &sums.differences[cell.class_index][first];
        hn::StoreU(hn::MulAdd(feature.differences(cell, first), factors, hn::LoadU(d, sum)), d,
                   sum);
      }
    }
  }
  result = sums;
}

void mix_views(FeatureRows& counts, Shard features, const ViewContext& context,
               const ViewValues& mix) {
  for (std::size_t number = features.begin; number < features.end; ++number) {
    const Feature feature(context, counts[number], counts.heads[number].total, 0);
    counts.factors[number] = feature.factors;
    for (Cell& cell : counts[number]) {
      auto sum = hn::Zero(d);
      for (std::size_t first = 0; first < kViews; first += hn::Lanes(d)) {
        const auto shares = hn::Mul(feature.factor_lanes(first), hn::LoadU(d, &mix[first]));
        sum = hn::MulAdd(feature.differences(cell, first), shares, sum);
      }
      cell.value = hn::GetLane(hn::SumOfLanes(d, sum));
    }
  }
}

}  // namespace bayesift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift {
namespace {

/// Views are floats, which cannot hold the ratios of much less smoothing.
constexpr double kLeastAlpha = 1e-6;
constexpr std::size_t kMostGains = 1 << 16;

}  // namespace

Gains::Gains(double alpha, std::size_t rows)
    : alpha_(alpha), size_(std::min(4 * rows, kMostGains)), table_(size_) {
  for (std::size_t count = 0; count < table_.size(); ++count) table_[count] = work_out(count);
}

Gains::Pair Gains::work_out(float count) const {
  const auto ratio = static_cast<float>(std::max(count, 0.0F) / alpha_);
  return {std::log(1 + ratio / static_cast<float>(kLightSmoothing)), std::log(1 + ratio)};
}

ViewContext::ViewContext(const Description& description)
    : row_weight(static_cast<float>(usual_row_weight(description.classes))),
      gains(std::max(description.options.alpha, kLeastAlpha) * row_weight,
            all_rows(description.classes).rows),
      all_rows_class(description.classes.size() - description.options.multi_label),
      all_weight(all_rows(description.classes).weight),
      is_own(description.classes.size()),
      shares(is_own.size()) {
  for (const auto& [key, tally] : description.classes) class_weights.push_back(tally.weight);
  leave_out({}, 0);
}

void ViewContext::leave_out(std::span<const std::uint32_t> classes, double weight) {
  std::ranges::fill(is_own, 0);
  for (const std::uint32_t own : classes) is_own[own] = 1;
  const double rows = all_weight - weight;
  rows_gain = gains(static_cast<float>(rows)).smoothed;
  double squares = 0;
  for (std::size_t c = 0; c < shares.size(); ++c) {
    shares[c] = static_cast<float>((class_weights[c] - is_own[c] * weight) * (1 / rows));
    squares += shares[c] * shares[c];
  }
  squared_shares = static_cast<float>(squares);
}

std::array<double, kViews> ViewContext::bases(std::uint32_t class_index, double class_total,
                                              double all_total, double vocabulary) const {
  // Relative to the counts of all classes, which keeps the numbers small.
  const auto log_share = [&](double part, double alpha) {
    const double smoothing = alpha * std::max(vocabulary, 1.0);
    return std::log((std::max(part, 0.0) + smoothing) / (std::max(all_total, 0.0) + smoothing));
  };
  const double by_likelihood[] = {
      -log_share(class_total, gains.alpha() * kLightSmoothing),
      -log_share(class_total, gains.alpha()),
      class_index == all_rows_class ? 0 : log_share(all_total - class_total, gains.alpha())};
  std::array<double, kViews> result{};
  for (std::size_t view = 0; view < kViews; ++view) {
    result[view] = by_likelihood[static_cast<int>(kViewList[view].likelihood)];
  }
  return result;
}

void add_views(const FeatureRows& counts, float floor, const ViewContext& context,
               std::span<const FeatureUse> uses, ViewSums& sums) {
  BAYESIFT_DISPATCH(add_views)(counts, floor, context, uses, sums);
}

void mix_views(FeatureRows& counts, Shard features, const ViewContext& context,
               const ViewValues& mix) {
  BAYESIFT_DISPATCH(mix_views)(counts, features, context, mix);
}

}  // namespace bayesift
#endif
