#include "train/small_algebra.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/small_algebra.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bayesift::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, 8> d;

HWY_INLINE void add_scaled(const float* from, std::size_t size, float weight, float* out) {
  for (std::size_t i = 0; i < size; i += hn::Lanes(d)) {
    hn::StoreU(hn::MulAdd(hn::LoadU(d, from + i), hn::Set(d, weight), hn::LoadU(d, out + i)), d,
               out + i);
  }
}

void multiply(const float* matrix, std::span<const float> vector, std::span<float> out) {
  for (float& product : out) {
    auto sum = hn::Zero(d);
    for (std::size_t i = 0; i < vector.size(); i += hn::Lanes(d)) {
      sum = hn::MulAdd(hn::LoadU(d, matrix + i), hn::LoadU(d, &vector[i]), sum);
    }
    product = hn::GetLane(hn::SumOfLanes(d, sum));
    matrix += vector.size();
  }
}

void add_weighted_rows(const float* matrix, std::span<const float> weights, std::span<float> out) {
  for (std::size_t row = 0; row < weights.size(); ++row) {
    add_scaled(matrix + row * out.size(), out.size(), weights[row], out.data());
  }
}

void add_outer_product(std::span<const float> v, float weight, float* out) {
  for (std::size_t row = 0; row < v.size(); ++row) {
    add_scaled(v.data(), row + 1, weight * v[row], out + row * v.size());
  }
}

}  // namespace bayesift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift {

void multiply(const float* matrix, std::span<const float> vector, std::span<float> out) {
  BAYESIFT_DISPATCH(multiply)(matrix, vector, out);
}

void add_weighted_rows(const float* matrix, std::span<const float> weights, std::span<float> out) {
  BAYESIFT_DISPATCH(add_weighted_rows)(matrix, weights, out);
}

void add_outer_product(std::span<const float> v, float weight, float* out) {
  BAYESIFT_DISPATCH(add_outer_product)(v, weight, out);
}

std::vector<double> solve_positive_definite(std::vector<double> matrix, std::vector<double> right) {
  // Rounding can leave a nearly singular matrix slightly indefinite.
  constexpr double kLeastPivotShare = 1e-7;
  const std::size_t size = right.size();
  for (std::size_t row = 0; row < size; ++row) {
    double* lower = &matrix[row * size];
    for (std::size_t column = 0; column <= row; ++column) {
      const double* earlier = &matrix[column * size];
      const double rest = lower[column] - std::inner_product(lower, lower + column, earlier, 0.0);
      lower[column] = column < row ? rest / earlier[column]
                                   : std::sqrt(std::max(rest, lower[row] * kLeastPivotShare));
    }
    right[row] =
        (right[row] - std::inner_product(lower, lower + row, right.data(), 0.0)) / lower[row];
  }
  for (std::size_t row = size; row-- > 0;) {
    right[row] /= matrix[row * size + row];
    for (std::size_t above = 0; above < row; ++above)
      right[above] -= matrix[row * size + above] * right[row];
  }
  return right;
}

}  // namespace bayesift
#endif
