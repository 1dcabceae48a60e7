#include "train/panel.hpp"

#include <algorithm>
#include <cmath>

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/panel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bayesift::HWY_NAMESPACE {

Lanes dot_lanes(std::span<const float> vector, const Lanes* panel) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr hn::ScalableTag<float> d;
  constexpr std::size_t kWidth = hn::MaxLanes(d);
  std::array<hn::Vec<decltype(d)>, kLanes / kWidth> sums;
  sums.fill(hn::Zero(d));
  for (const float number : vector) {
    const float* const lanes = panel++->data();
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] = hn::MulAdd(hn::Set(d, number), hn::Load(d, lanes + i * kWidth), sums[i]);
    }
  }
  Lanes products;
  for (std::size_t i = 0; i < sums.size(); ++i) hn::Store(sums[i], d, &products[i * kWidth]);
  return products;
}

}  // namespace bayesift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift {

Lanes dot_lanes(std::span<const float> vector, const Lanes* panel) {
  return BAYESIFT_DISPATCH(dot_lanes)(vector, panel);
}

Cholesky::Cholesky(std::span<const Panel> matrix, float ridge) {
  lower_.reserve(start_of(matrix.back().size()));
  std::size_t first = 0;
  for (Panel panel : matrix) {
    // A row of L is the matrix's row, whitened by the rows above it.
    for (std::size_t row = 0; row < panel.size(); ++row) {
      if (row >= first) {
        double rest = panel[row][row - first] + ridge;
        for (std::size_t column = 0; column < row; ++column) {
          const double number = lower_.emplace_back(panel[column][row - first]);
          rest -= number * number;
        }
        // Only rounding can take it below the ridge.
        lower_.push_back(std::sqrt(std::max(static_cast<float>(rest), ridge)));
      }
      substitute(row, panel);
    }
    first += kLanes;
  }
}

void Cholesky::substitute(std::size_t row, Panel& panel) const {
  const float* const own = &lower_[start_of(row)];
  const Lanes known = dot_lanes({own, row}, panel.data());
  const float scale = 1 / own[row];
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    panel[row][lane] = (panel[row][lane] - known[lane]) * scale;
  }
}

void Cholesky::whiten(Panel& panel) const {
  for (std::size_t row = 0; row < panel.size(); ++row) substitute(row, panel);
}

void Cholesky::finish_solving(std::span<float> vector) const {
  for (std::size_t row = vector.size(); row-- > 0;) {
    const float* const own = &lower_[start_of(row)];
    const float number = vector[row] /= own[row];
    for (std::size_t above = 0; above < row; ++above) vector[above] -= own[above] * number;
  }
}

}  // namespace bayesift
#endif
