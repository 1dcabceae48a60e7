#pragma once

#include <span>

namespace bayesift {

/// Writes what `vector`, at unit length, adds to the score of each class. `weights` are as
/// Scoring::vector_weights. Returns false instead for a vector of zeros, which says nothing. Throws
/// DataError if a number is not finite.
bool score_vector(std::span<const float> weights, std::span<const float> vector,
                  std::span<double> out);

}  // namespace bayesift
