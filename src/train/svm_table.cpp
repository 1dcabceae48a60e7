#include "base/simd.hpp"
#include "train/svm_solver.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/svm_table.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bayesift::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Features = std::span<const std::uint32_t>;

template <std::size_t kLanes>
SvmLanes sum_in(const float* cells, Features features) {
  const hn::CappedTag<float, kLanes> d;
  SvmLanes sums{};
  for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
    const auto at = [&](std::size_t i)
                        HWY_ATTR { return hn::LoadU(d, cells + 2 * kLanes * features[i] + lane); };
    auto sum = hn::Zero(d);
    std::size_t i = 0;
    for (; i + 4 <= features.size(); i += 4) {
      sum = hn::Add(sum, hn::Add(hn::Add(at(i), at(i + 1)), hn::Add(at(i + 2), at(i + 3))));
    }
    for (; i < features.size(); ++i) sum = hn::Add(sum, at(i));
    hn::StoreU(sum, d, &sums[lane]);
  }
  return sums;
}

template <std::size_t kLanes>
void add_in(float* cells, Features features, const SvmLanes& amounts, bool times_squares) {
  const hn::CappedTag<float, kLanes> d;
  for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
    const auto amount = hn::LoadU(d, &amounts[lane]);
    for (const std::size_t feature : features) {
      float* cell = cells + 2 * kLanes * feature + lane;
      const auto factor = times_squares ? hn::LoadU(d, cell + kLanes) : hn::Set(d, 1);
      hn::StoreU(hn::MulAdd(amount, factor, hn::LoadU(d, cell)), d, cell);
    }
  }
}

SvmLanes sum_cells(std::size_t lanes, const float* cells, Features features) {
  return lanes == 1 ? sum_in<1>(cells, features) : sum_in<kSvmLanes>(cells, features);
}

void add_to_cells(std::size_t lanes, float* cells, Features features, const SvmLanes& amounts,
                  bool times_squares) {
  (lanes == 1 ? add_in<1> : add_in<kSvmLanes>)(cells, features, amounts, times_squares);
}

}  // namespace bayesift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift {

SvmLanes SvmTable::sum(std::span<const std::uint32_t> features, std::size_t half) const {
  if (features.empty()) return {};
  return BAYESIFT_DISPATCH(sum_cells)(lanes, &cells[half * lanes], features);
}

void SvmTable::add(std::span<const std::uint32_t> features, std::size_t half,
                   const SvmLanes& amounts) {
  if (features.empty()) return;
  BAYESIFT_DISPATCH(add_to_cells)(lanes, &cells[half * lanes], features, amounts, false);
}

void SvmTable::step(std::span<const std::uint32_t> features, const SvmLanes& amounts) {
  BAYESIFT_DISPATCH(add_to_cells)(lanes, cells.data(), features, amounts, true);
}

}  // namespace bayesift
#endif
