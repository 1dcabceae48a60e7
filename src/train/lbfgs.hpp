#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace bayesift {

/// A function's value and gradient at a point.
struct Slope {
  double loss = 0;
  std::vector<double> gradient;
};

/// Finds the least of a convex function by projected L-BFGS, starting from 0. The first `bounded`
/// unknowns cannot be negative. `curvatures` are roughly proportional to the Hessian's diagonal. It
/// stops once ten steps together gain less than `small_gain`, or after a few hundred.
std::vector<double> minimise_by_lbfgs(const std::function<Slope(std::span<const double>)>& slope_at,
                                      std::span<const double> curvatures, std::size_t bounded,
                                      double small_gain);

}  // namespace bayesift
