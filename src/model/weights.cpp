#include "model/weights.hpp"

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/weights.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bayesift::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Weights are floats, and sums doubles, so that a long text does not drift.

double sum_inline_weights(std::span<const std::uint32_t> values) {
  const hn::ScalableTag<double> wide;
  const hn::Rebind<std::uint32_t, decltype(wide)> bits;
  const hn::Rebind<float, decltype(wide)> narrow;
  auto lanes = hn::Zero(wide);
  std::size_t i = 0;
  for (; i + hn::Lanes(wide) <= values.size(); i += hn::Lanes(wide)) {
    lanes = hn::Add(lanes, hn::PromoteTo(wide, hn::BitCast(narrow, hn::LoadU(bits, &values[i]))));
  }
  double sum = hn::GetLane(hn::SumOfLanes(wide, lanes));
  for (; i < values.size(); ++i) sum += std::bit_cast<float>(values[i]);
  return sum;
}

void add_weight_rows(std::span<const std::uint32_t> words, std::span<const std::uint32_t> values,
                     std::size_t classes, double* HWY_RESTRICT sums, FactorSums& factors) {
  constexpr std::size_t kAhead = 16;
  constexpr std::size_t kWordsPerLine = 16;
  const hn::CappedTag<double, 4> wide;
  const hn::Rebind<std::uint32_t, decltype(wide)> bits;
  const hn::Rebind<float, decltype(wide)> narrow;
  const std::size_t width = dense_width(classes);
  const std::size_t mask = sums_width(classes) - 1;
  const auto prefetch = [&](std::size_t i) {
    __builtin_prefetch(words.data() + std::min<std::size_t>(values[i], words.size()));
    __builtin_prefetch(words.data() + std::min(values[i] + kWordsPerLine, words.size()));
  };
  for (std::size_t i = 0; i < std::min(kAhead, values.size()); ++i) prefetch(i);

  double rarity = 0;
  double skew = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    prefetch(std::min(i + kAhead, values.size() - 1));
    const std::size_t body = values[i] + kHeadWords;
    require_well_formed(body <= words.size());
    RowHead head{};
    std::memcpy(&head, &words[values[i]], sizeof head);
    rarity += head.factors.rarity;
    skew += head.factors.skew;
    const std::uint32_t* row = words.data() + body;
    if (head.cells == kDenseRow) {
      require_well_formed(body + width <= words.size());
      for (std::size_t c = 0; c < width; c += hn::Lanes(wide)) {
        const auto weights = hn::PromoteTo(wide, hn::BitCast(narrow, hn::LoadU(bits, row + c)));
        hn::StoreU(hn::Add(hn::LoadU(wide, sums + c), weights), wide, sums + c);
      }
    } else {
      const std::size_t size = 2 * std::size_t{head.cells};
      require_well_formed(body + size <= words.size());
      for (std::size_t j = 0; j < size; j += 2)
        sums[row[j] & mask] += std::bit_cast<float>(row[j + 1]);
    }
  }
  factors[kPlain] += static_cast<double>(values.size());
  factors[kRarity] += rarity;
  factors[kSkew] += skew;
}

}  // namespace bayesift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift {

void FamilyWeights::add_rows(std::span<const std::uint32_t> values, double* sums,
                             FactorSums& factors) const {
  if (weights_are_inline(classes)) {
    sums[1] += BAYESIFT_DISPATCH(sum_inline_weights)(values);
  } else {
    BAYESIFT_DISPATCH(add_weight_rows)
    (row_bytes.as<std::uint32_t>(), values, classes, sums, factors);
  }
}

void FamilyWeights::add_bases(const FactorSums& factors, double* sums) const {
  for (std::size_t factor = 0; factor < kFactors; ++factor) {
    const double times = factors[factor];
    if (times == 0) continue;
    for (std::size_t c = 0; c < classes; ++c) sums[c] += times * bases[factor][c];
  }
}

}  // namespace bayesift
#endif
