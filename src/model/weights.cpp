#include "model/weights.hpp"

#include "base/shards.hpp"
#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/weights.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bayesift::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kVectorsPerBatch = 32;
constexpr std::size_t kUnitsPerLine = 16;

HWY_INLINE void prefetch_vector(std::span<const std::uint32_t> units, std::size_t place) {
  __builtin_prefetch(units.data() + std::min(place, units.size()));
  __builtin_prefetch(units.data() + std::min(place + kUnitsPerLine, units.size()));
}

void prefetch_batch(std::span<const std::uint32_t> units, std::span<const std::uint32_t> values) {
  for (const std::size_t value : values.first(std::min(values.size(), kVectorsPerBatch))) {
    prefetch_vector(units, value);
  }
}

// Weights are floats, and sums doubles, so that a long text does not drift.

double sum_inline_weights(std::span<const std::uint32_t> values) {
  const hn::ScalableTag<double> wide;
  const hn::Rebind<std::uint32_t, decltype(wide)> bits;
  const hn::Rebind<float, decltype(wide)> narrow;
  auto lanes = hn::Zero(wide);
  std::size_t i = 0;
  for (; i + hn::Lanes(wide) <= values.size(); i += hn::Lanes(wide)) {
    lanes = hn::Add(lanes, hn::PromoteTo(wide, hn::BitCast(narrow, hn::LoadU(bits, &values[i]))));
  }
  double sum = hn::GetLane(hn::SumOfLanes(wide, lanes));
  for (; i < values.size(); ++i) sum += std::bit_cast<float>(values[i]);
  return sum;
}

template <std::size_t kLanes>
HWY_INLINE std::size_t add_dense_columns(std::span<const std::uint32_t* const> vectors,
                                         Shard columns, double* sums) {
  const hn::CappedTag<double, kLanes> wide;
  const hn::Rebind<std::uint32_t, decltype(wide)> bits;
  const hn::Rebind<float, decltype(wide)> narrow;
  std::size_t c = columns.begin;
  for (; c + hn::Lanes(wide) <= columns.end; c += hn::Lanes(wide)) {
    auto sum = hn::LoadU(wide, sums + c);
    for (const std::uint32_t* vector : vectors) {
      sum = hn::Add(sum, hn::PromoteTo(wide, hn::BitCast(narrow, hn::LoadU(bits, vector + c))));
    }
    hn::StoreU(sum, wide, sums + c);
  }
  return c;
}

/// Whether a vector is dense, and how many cells it has if not, cannot be predicted. So a batch of
/// vectors is first sorted into a list of the dense ones and a list of the cells of the short ones.
void add_weight_vectors(std::span<const std::uint32_t> units, std::span<const std::uint32_t> values,
                        std::size_t classes, double* HWY_RESTRICT sums, FactorSums& factors) {
  const std::size_t width = dense_width(classes);
  const std::size_t mask = sums_width(classes) - 1;
  const auto add_cells = [&](const std::uint32_t* cells, std::size_t size) {
    for (std::size_t j = 0; j < size; j += 2) {
      sums[cells[j] & mask] += std::bit_cast<float>(cells[j + 1]);
    }
  };

  double rarity = 0;
  double skew = 0;
  for (std::size_t first = 0; first < values.size(); first += kVectorsPerBatch) {
    const std::uint32_t* dense_vectors[kVectorsPerBatch];
    std::uint32_t cells[kVectorsPerBatch * kUnitsPerLine];
    std::size_t dense = 0;
    std::size_t cell_units = 0;
    for (std::size_t i = first; i < std::min(first + kVectorsPerBatch, values.size()); ++i) {
      if (i + kVectorsPerBatch < values.size())
        prefetch_vector(units, values[i + kVectorsPerBatch]);
      const std::size_t body = values[i] + kHeadUnits;
      require_well_formed(body <= units.size());
      const VectorHead head = head_of(&units[values[i]]);
      rarity += head.factors.rarity;
      skew += head.factors.skew;
      const std::size_t is_dense = head.cells == kDenseVector;
      const std::size_t size = 2 * std::size_t{head.cells} * (1 - is_dense);
      require_well_formed(body + size + is_dense * width <= units.size());
      dense_vectors[dense] = units.data() + body;
      dense += is_dense;
      if (size > kUnitsPerLine || body + kUnitsPerLine > units.size()) {
        add_cells(units.data() + body, size);
      } else {
        std::memcpy(cells + cell_units, &units[body], kUnitsPerLine * sizeof *cells);
        cell_units += size;
      }
    }
    add_cells(cells, cell_units);
    if (dense == 0) continue;
    const std::size_t done = add_dense_columns<8>({dense_vectors, dense}, {0, width}, sums);
    add_dense_columns<4>({dense_vectors, dense}, {done, width}, sums);
  }
  factors[kPlain] += static_cast<double>(values.size());
  factors[kRarity] += rarity;
  factors[kSkew] += skew;
}

template <std::size_t kLanes>
HWY_INLINE std::size_t sum_term_columns(std::span<const Term> terms, Shard columns, double* sums) {
  const hn::CappedTag<double, kLanes> d;
  std::size_t c = columns.begin;
  for (; c + hn::Lanes(d) <= columns.end; c += hn::Lanes(d)) {
    auto sum = hn::Zero(d);
    for (const auto [times, by_class] : terms) {
      sum = hn::MulAdd(hn::Set(d, times), hn::LoadU(d, by_class + c), sum);
    }
    hn::StoreU(sum, d, sums + c);
  }
  return c;
}

void sum_terms(std::span<const Term> terms, std::span<double> sums) {
  const std::size_t done = sum_term_columns<8>(terms, {0, sums.size()}, sums.data());
  sum_term_columns<1>(terms, {done, sums.size()}, sums.data());
}

}  // namespace bayesift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift {

void FamilyWeights::prefetch(std::span<const std::uint32_t> values) const {
  if (weights_are_inline(classes)) return;
  BAYESIFT_DISPATCH(prefetch_batch)(vector_bytes.as<std::uint32_t>(), values);
}

void FamilyWeights::add_vectors(std::span<const std::uint32_t> values, double* sums,
                                FactorSums& factors) const {
  if (values.empty()) return;
  if (weights_are_inline(classes)) {
    sums[1] += BAYESIFT_DISPATCH(sum_inline_weights)(values);
  } else {
    BAYESIFT_DISPATCH(add_weight_vectors)
    (vector_bytes.as<std::uint32_t>(), values, classes, sums, factors);
  }
}

Term* FamilyWeights::list_bases(const FactorSums& factors, double scale, Term* terms) const {
  for (std::size_t factor = 0; factor < kFactors; ++factor) {
    if (factors[factor] != 0) *terms++ = {scale * factors[factor], bases[factor].data()};
  }
  return terms;
}

double FamilyWeights::lead(std::uint32_t value, std::uint32_t winner, std::uint32_t rival) const {
  if (weights_are_inline(classes)) return std::bit_cast<float>(value) * (1.0 * winner - rival);
  const std::uint32_t* const vector = &vector_bytes.as<std::uint32_t>()[value];
  const VectorHead head = head_of(vector);
  const std::uint32_t* const body = vector + kHeadUnits;
  const auto weight_of = [&](std::uint32_t c) {
    const double base = bases[kPlain][c] + head.factors.rarity * bases[kRarity][c] +
                        head.factors.skew * bases[kSkew][c];
    if (head.cells == kDenseVector) return base + std::bit_cast<float>(body[c]);
    for (std::size_t j = 0; j < 2 * std::size_t{head.cells}; j += 2) {
      if (body[j] == c) return base + std::bit_cast<float>(body[j + 1]);
    }
    return base;
  };
  return weight_of(winner) - weight_of(rival);
}

void FamilyWeights::add(std::span<const std::uint32_t> values, double* sums) const {
  FactorSums factors{};
  prefetch(values);
  add_vectors(values, sums, factors);
  std::array<Term, 1 + kFactors> terms = {{{1, sums}}};
  const Term* const end = list_bases(factors, 1, &terms[1]);
  if (end != &terms[1]) sum_terms({terms.data(), end}, {sums, classes});
}

void sum_terms(std::span<const Term> terms, std::span<double> sums) {
  BAYESIFT_DISPATCH(sum_terms)(terms, sums);
}

}  // namespace bayesift
#endif
