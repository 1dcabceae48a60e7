#include "matrix/kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix/kernels.cpp"
#include <hwy/foreach_target.h>
// These must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bayesift::matrix::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;
constexpr std::size_t lanes = hn::MaxLanes(d);

// Loops that treat each element alone are left to the compiler, which vectorises them for this
// target. Sums and exponentials, which it may not reorder or cannot vectorise, are spelled out.

template <class T>
void widen_from(const Values& values, std::size_t first, std::size_t count,
                double* HWY_RESTRICT out) {
  const T* const* from = std::get_if<const T*>(&values);
  if (from == nullptr) return;
  const T* in = *from + first;
  for (std::size_t i = 0; i < count; ++i) out[i] = static_cast<double>(in[i]);
}

void widen(const Values& values, std::size_t first, std::size_t count, double* out) {
  widen_from<double>(values, first, count, out);
  widen_from<float>(values, first, count, out);
  widen_from<std::int64_t>(values, first, count, out);
  widen_from<std::int32_t>(values, first, count, out);
  widen_from<std::uint8_t>(values, first, count, out);
}

template <class T>
bool narrow_from(const T* in, std::size_t count, std::uint32_t limit,
                 std::uint32_t* HWY_RESTRICT out) {
  std::make_unsigned_t<T> largest = 0;
  for (std::size_t i = 0; i < count; ++i) {
    largest = std::max<std::make_unsigned_t<T>>(largest, in[i]);
    out[i] = static_cast<std::uint32_t>(in[i]);
  }
  return count == 0 || largest < limit;
}

bool narrow(const Indices& indices, std::size_t first, std::size_t count, std::uint32_t limit,
            std::uint32_t* out) {
  return indices.index() == 0 ? narrow_from(std::get<0>(indices).data() + first, count, limit, out)
                              : narrow_from(std::get<1>(indices).data() + first, count, limit, out);
}

bool all_valid(const double* values, std::size_t count, bool allow_negative) {
  constexpr std::uint64_t sign = 1ULL << 63;
  constexpr std::uint64_t lowest_exponent_bit = 1ULL << 52;
  std::uint64_t carries = 0;
  std::uint64_t signs = 0;
  for (std::size_t i = 0; i < count; ++i) {
    // Adding zero turns -0 into 0. Only the exponent of infinity and NaN carries into the sign.
    const auto bits = std::bit_cast<std::uint64_t>(values[i] + 0.0);
    carries |= (bits & ~sign) + lowest_exponent_bit;
    signs |= bits;
  }
  return ((carries | (allow_negative ? 0 : signs)) & sign) == 0;
}

void binarize(const double* values, std::size_t count, double threshold, double* out) {
  std::size_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    const auto above = hn::Gt(hn::LoadU(d, values + i), hn::Set(d, threshold));
    hn::StoreU(hn::IfThenElseZero(above, hn::Set(d, 1.0)), d, out + i);
  }
  for (; i < count; ++i) out[i] = values[i] > threshold ? 1 : 0;
}

void add_values(const double* values, std::size_t count, double weight, double* HWY_RESTRICT sums) {
  for (std::size_t i = 0; i < count; ++i) sums[i] += weight * values[i];
}

void add_deviations(const double* values, const double* origin, std::size_t count, double weight,
                    double* HWY_RESTRICT sums, double* HWY_RESTRICT squares) {
  for (std::size_t i = 0; i < count; ++i) {
    const double deviation = values[i] - origin[i];
    sums[i] += weight * deviation;
    squares[i] += weight * deviation * deviation;
  }
}

template <bool quadratic, class T>
HWY_INLINE T add_term(T sum, T value, T centre, T weight) {
  if constexpr (quadratic) value = (value - centre) * (value - centre);
  return sum + value * weight;
}

/// Scores `R` rows for `C` classes at once, so that each number loaded is used several times.
template <bool quadratic, std::size_t R, std::size_t C>
HWY_INLINE void score_tile(const Block& block, const Terms& terms, std::size_t row,
                           std::size_t first_class, double* scores) {
  const std::size_t width = block.features;
  const double* values = block.values + row * width;
  const double* weights = terms.weights + first_class * width;
  const double* centres = quadratic ? terms.centres + first_class * width : weights;
  Vector sums[R * C];  // The constructor of a std::array is not compiled for NEON.
  for (Vector& sum : sums) sum = hn::Zero(d);
  const auto add_vector = [&](std::size_t i, std::size_t done_already) HWY_ATTR {
    for (std::size_t cell = 0; cell < R * C; ++cell) {
      const std::size_t term = cell % C * width + i;
      Vector weight = hn::LoadU(d, weights + term);
      if (done_already != 0) weight = hn::IfThenZeroElse(hn::FirstN(d, done_already), weight);
      sums[cell] = add_term<quadratic>(sums[cell], hn::LoadU(d, values + cell / C * width + i),
                                       hn::LoadU(d, centres + term), weight);
    }
  };
  std::size_t i = 0;
  for (; i + lanes <= width; i += lanes) add_vector(i, 0);
  if (i < width) add_vector(width - lanes, i + lanes - width);
  for (std::size_t cell = 0; cell < R * C; ++cell) {
    const std::size_t c = first_class + cell % C;
    scores[(row + cell / C) * terms.classes + c] =
        hn::GetLane(hn::SumOfLanes(d, sums[cell])) + terms.bias[c];
  }
}

template <bool quadratic, std::size_t R>
void score_rows(const Block& block, const Terms& terms, std::size_t row, double* scores) {
  std::size_t c = 0;
  for (; c + 2 <= terms.classes; c += 2) {
    score_tile<quadratic, R, 2>(block, terms, row, c, scores);
  }
  if (c < terms.classes) score_tile<quadratic, R, 1>(block, terms, row, c, scores);
}

/// Scores rows that are shorter than a vector.
template <bool quadratic>
void score_narrow(const Block& block, const Terms& terms, double* scores) {
  const std::size_t width = block.features;
  const double* centres = quadratic ? terms.centres : terms.weights;
  for (std::size_t row = 0; row < block.rows; ++row) {
    for (std::size_t c = 0; c < terms.classes; ++c) {
      double sum = 0;
      for (std::size_t i = 0; i < width; ++i) {
        sum = add_term<quadratic>(sum, block.values[row * width + i], centres[c * width + i],
                                  terms.weights[c * width + i]);
      }
      *scores++ = sum + terms.bias[c];
    }
  }
}

template <bool quadratic>
void score_block(const Block& block, const Terms& terms, double* scores) {
  if (block.features < lanes) return score_narrow<quadratic>(block, terms, scores);
  std::size_t row = 0;
  for (; row + 4 <= block.rows; row += 4) score_rows<quadratic, 4>(block, terms, row, scores);
  for (; row < block.rows; ++row) score_rows<quadratic, 1>(block, terms, row, scores);
}

void score_dense(const Block& block, const Terms& terms, double* scores) {
  if (terms.centres != nullptr) return score_block<true>(block, terms, scores);
  score_block<false>(block, terms, scores);
}

void score_sparse(const Block& block, const Terms& terms, double* scores) {
  for (std::size_t row = 0; row < block.rows; ++row) {
    for (std::size_t c = 0; c < terms.classes; ++c) {
      const double* weights = terms.weights + c * block.features;
      double sum = 0;
      for (std::size_t i = block.starts[row]; i < block.starts[row + 1]; ++i) {
        sum += block.values[i] * weights[block.feature_of_value[i]];
      }
      *scores++ = sum + terms.bias[c];
    }
  }
}

/// Scores `V` vectors of classes at once. A vector that would pass the last class overlaps another.
template <std::size_t V, class D>
void score_by_feature(D tag, const Block& block, const Terms& terms, double* scores) {
  const std::size_t width = hn::Lanes(tag);
  for (std::size_t next = 0; next < terms.classes; next += V * width) {
    std::array<std::size_t, V> firsts;
    for (std::size_t v = 0; v < V; ++v)
      firsts[v] = std::min(next + v * width, terms.classes - width);
    const auto term = [&](std::size_t i, std::size_t v) HWY_ATTR {
      const double* weights = terms.weights + block.feature_of_value[i] * terms.classes;
      return hn::Set(tag, block.values[i]) * hn::LoadU(tag, weights + firsts[v]);
    };
    for (std::size_t row = 0; row < block.rows; ++row) {
      hn::Vec<D> sums[V];
      for (std::size_t v = 0; v < V; ++v) sums[v] = hn::Zero(tag);
      std::size_t i = block.starts[row];
      // Adding in pairs halves the waits for the addition before.
      for (; i + 2 <= block.starts[row + 1]; i += 2) {
        for (std::size_t v = 0; v < V; ++v) sums[v] = sums[v] + (term(i, v) + term(i + 1, v));
      }
      for (std::size_t v = 0; v < V; ++v) {
        if (i < block.starts[row + 1]) sums[v] = sums[v] + term(i, v);
        hn::StoreU(sums[v] + hn::LoadU(tag, terms.bias + firsts[v]), tag,
                   scores + row * terms.classes + firsts[v]);
      }
    }
  }
}

void score_sparse_by_feature(const Block& block, const Terms& terms, double* scores) {
  const std::size_t classes = terms.classes;
  if (classes > 2 * lanes) return score_by_feature<4>(d, block, terms, scores);
  if (classes >= lanes) return score_by_feature<2>(d, block, terms, scores);
  if (classes >= 4) return score_by_feature<2>(hn::CappedTag<double, 4>(), block, terms, scores);
  if (classes >= 2) return score_by_feature<1>(hn::CappedTag<double, 2>(), block, terms, scores);
  score_sparse(block, terms, scores);
}

void exponentiate(const double* values, std::size_t count, double* out) {
  std::size_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    hn::StoreU(hn::Exp(d, hn::LoadU(d, values + i)), d, out + i);
  }
  std::array<double, lanes> rest = {};
  std::copy(values + i, values + count, rest.begin());
  hn::StoreU(hn::Exp(d, hn::LoadU(d, rest.data())), d, rest.data());
  std::copy_n(rest.begin(), count - i, out + i);
}

}  // namespace

const Kernels& target_kernels() {
  static constexpr Kernels all = {widen,       narrow,       all_valid,
                                  binarize,    add_values,   add_deviations,
                                  score_dense, score_sparse, score_sparse_by_feature,
                                  exponentiate};
  return all;
}

}  // namespace bayesift::matrix::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift::matrix {

const Kernels& kernels() { return BAYESIFT_DISPATCH(target_kernels)(); }

}  // namespace bayesift::matrix
#endif
