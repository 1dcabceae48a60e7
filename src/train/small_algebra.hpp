#pragma once

#include <cstddef>
#include <span>
#include <vector>

// Matrices are stored row after row. The vectors of the float routines have a multiple of 8 items.

namespace bayesift {

/// `out = matrix * vector`.
void multiply(const float* matrix, std::span<const float> vector, std::span<float> out);

/// Adds each row of `matrix`, times its entry of `weights`, to `out`.
void add_weighted_rows(const float* matrix, std::span<const float> weights, std::span<float> out);

/// Adds `weight * v * v'` to the lower triangle of the square `out`, and to some cells above it.
void add_outer_product(std::span<const float> v, float weight, float* out);

/// Solves `matrix * x = right` for a positive definite matrix, given by its lower triangle.
std::vector<double> solve_positive_definite(std::vector<double> matrix, std::vector<double> right);

}  // namespace bayesift
