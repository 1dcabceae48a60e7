#include "model/vector_weights.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "bayesift/errors.hpp"

namespace bayesift {

bool score_vector(std::span<const float> weights, std::span<const float> vector,
                  std::span<double> out) {
  std::ranges::fill(out, 0);
  const float* by_class = weights.data();
  double squares = 0;
  for (const double number : vector) {
    squares += number * number;
    for (std::size_t c = 0; c < out.size(); ++c) out[c] += number * by_class[c];
    by_class += out.size();
  }
  if (!std::isfinite(squares)) {
    throw DataError("a vector has a number that is not finite. Check its encoder.");
  }
  if (squares == 0) return false;
  const double scale = 1 / std::sqrt(squares);
  for (std::size_t c = 0; c < out.size(); ++c) out[c] = scale * out[c] + by_class[c];
  return true;
}

}  // namespace bayesift
