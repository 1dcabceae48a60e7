#include "model/softmax.hpp"

#include <algorithm>

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/softmax.cpp"
#include <hwy/foreach_target.h>
// It must come after foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bayesift::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// There must be scores enough to fill a vector. The last vector overlaps the one before it.
Softmax softmax_of_many(std::span<const double> scores) {
  // Below this, e to the power is lost beside 1.
  constexpr double kNegligibleLog = -40;
  const hn::CappedTag<double, 8> d;
  const std::size_t lanes = hn::Lanes(d);
  const std::size_t last = scores.size() - lanes;

  auto largest = hn::LoadU(d, &scores[last]);
  for (std::size_t c = 0; c < last; c += lanes)
    largest = hn::Max(largest, hn::LoadU(d, &scores[c]));
  largest = hn::MaxOfLanes(d, largest);

  auto sums = hn::Zero(d);
  std::size_t winner = scores.size();
  for (std::size_t c = 0; c < scores.size(); c += lanes) {
    const std::size_t first = std::min(c, last);
    const auto logs = hn::Sub(hn::LoadU(d, &scores[first]), largest);
    const auto counts =
        hn::AndNot(hn::FirstN(d, c - first), hn::Gt(logs, hn::Set(d, kNegligibleLog)));
    if (hn::AllFalse(d, counts)) continue;
    sums = hn::Add(sums, hn::IfThenElseZero(counts, hn::Exp(d, hn::IfThenElseZero(counts, logs))));
    const std::intptr_t lane = hn::FindFirstTrue(d, hn::Eq(logs, hn::Zero(d)));
    winner = std::min(winner, lane < 0 ? winner : first + lane);
  }
  return {static_cast<std::uint32_t>(winner % scores.size()), hn::GetLane(largest),
          hn::GetLane(hn::SumOfLanes(d, sums))};
}

}  // namespace bayesift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift {

Softmax softmax_of(std::span<const double> scores) {
  constexpr std::size_t kMostLanes = 8;
  if (scores.size() >= kMostLanes) return BAYESIFT_DISPATCH(softmax_of_many)(scores);
  std::uint32_t winner = 0;
  for (std::uint32_t c = 1; c < scores.size(); ++c)
    winner = scores[c] > scores[winner] ? c : winner;
  double sum = 1;
  for (std::uint32_t other = 0; other + 1 < scores.size(); ++other) {
    sum += std::exp(scores[other + (other >= winner)] - scores[winner]);
  }
  return {winner, scores[winner], sum};
}

}  // namespace bayesift
#endif
