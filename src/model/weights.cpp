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

/// Returns the sum of the rows' rarities.
double add_weight_rows(std::span<const Cell> cells, std::span<const std::uint32_t> values,
                       std::size_t classes, double* HWY_RESTRICT sums) {
  constexpr std::size_t kAhead = 16;
  const hn::CappedTag<double, 4> wide;
  const hn::Rebind<float, decltype(wide)> narrow;
  const std::size_t width = dense_width(classes);
  const std::size_t mask = sums_width(classes) - 1;
  const auto prefetch = [&](std::size_t i) {
    const std::size_t place = std::min<std::size_t>(values[i], cells.size());
    __builtin_prefetch(cells.data() + place);
    __builtin_prefetch(cells.data() + std::min(place + 7, cells.size()));
  };
  for (std::size_t i = 0; i < std::min(kAhead, values.size()); ++i) prefetch(i);

  double rarity = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    prefetch(std::min(i + kAhead, values.size() - 1));
    const std::size_t place = values[i];
    require_well_formed(place < cells.size());
    const Cell* row = cells.data() + place + 1;
    const auto [size, row_rarity] = cells[place];
    rarity += row_rarity;
    if (size == kDenseRow) {
      require_well_formed(place + width / 2 < cells.size());
      const auto* weights = reinterpret_cast<const float*>(row);
      for (std::size_t c = 0; c < width; c += hn::Lanes(wide)) {
        const auto weight = hn::PromoteTo(wide, hn::LoadU(narrow, weights + c));
        hn::StoreU(hn::Add(hn::LoadU(wide, sums + c), weight), wide, sums + c);
      }
    } else {
      require_well_formed(place + size < cells.size());
      for (std::size_t j = 0; j < size; ++j) sums[row[j].class_index & mask] += row[j].value;
    }
  }
  return rarity;
}

}  // namespace bayesift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift {

void FamilyWeights::add_rows(std::span<const std::uint32_t> values, double* sums,
                             FeatureTotals& totals) const {
  if (weights_are_inline(classes)) {
    sums[1] += BAYESIFT_DISPATCH(sum_inline_weights)(values);
  } else {
    totals.count += static_cast<double>(values.size());
    totals.rarity +=
        BAYESIFT_DISPATCH(add_weight_rows)(row_bytes.as<Cell>(), values, classes, sums);
  }
}

void FamilyWeights::add_bases(const FeatureTotals& totals, double* sums) const {
  if (totals.count == 0) return;
  for (std::size_t c = 0; c < classes; ++c) {
    sums[c] += totals.count * bases.plain[c] + totals.rarity * bases.rare[c];
  }
}

}  // namespace bayesift
#endif
