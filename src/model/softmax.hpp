#pragma once

#include <cmath>
#include <cstdint>
#include <span>

namespace bayesift {

/// What turns the scores of some classes into probabilities that add up to 1.
struct Softmax {
  /// The first class with the largest score.
  std::uint32_t winner;
  double largest;
  /// Of e to the power of each score less the largest.
  double sum;

  double probability(double score) const {
    return (score == largest ? 1 : std::exp(score - largest)) / sum;
  }
};

/// `scores` must not be empty.
Softmax softmax_of(std::span<const double> scores);

inline double sigmoid(double odds) { return 1 / (1 + std::exp(-odds)); }

inline double log_sigmoid(double odds) {
  return (odds < 0 ? odds : 0) - std::log1p(std::exp(-std::abs(odds)));
}

}  // namespace bayesift
