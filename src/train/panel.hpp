#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

// Dense algebra on many vectors at once. A panel holds kLanes vectors side by side: its item `i`
// has number `i` of each. No lane's result depends on the other lanes, or on which lane it is.

namespace bayesift {

inline constexpr std::size_t kLanes = 64;

struct alignas(64) Lanes : std::array<float, kLanes> {};
using Panel = std::vector<Lanes>;

/// The dot product of `vector` with each lane of `panel`.
Lanes dot_lanes(std::span<const float> vector, const Lanes* panel);

/// The lower triangular L for which L L' is a given positive definite matrix M.
class Cholesky {
 public:
  /// Factors `matrix` plus `ridge` times the identity. Its panel `p` has the rows from `p * kLanes`
  /// on as its lanes, and the numbers right of the diagonal do not count.
  Cholesky(std::span<const Panel> matrix, float ridge);

  /// Multiplies each lane by the inverse of L. The dot product of two lanes is then a' M^-1 b of
  /// the vectors that they were.
  void whiten(Panel& panel) const;
  /// Multiplies `vector` by the inverse of L', which after `whiten` completes the inverse of M.
  void finish_solving(std::span<float> vector) const;

 private:
  void substitute(std::size_t row, Panel& panel) const;
  static std::size_t start_of(std::size_t row) { return row * (row + 1) / 2; }

  /// Row after row, each up to the diagonal.
  std::vector<float> lower_;
};

}  // namespace bayesift
