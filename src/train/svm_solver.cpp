#include "train/svm_solver.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <vector>

#include "base/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/svm_solver.cpp"
#include <hwy/foreach_target.h>
// It must come after foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bayesift::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// The mean squared norm of rows that are valued by their counts, which acts as the usual C.
constexpr float kNormByCounts = 2;
constexpr float kSmoothing = 2;
/// The intercept is a feature of every row, with this squared value. At 1, each step would move all
/// the scores so far that it would take several times the passes to settle.
constexpr float kInterceptSquare = 0.2F;
/// A count from here on is more than one row of the usual weight gives.
constexpr float kRepeated = 1.5F;
constexpr std::size_t kFeaturesPerLine = 16;

template <std::size_t kLanes>
class Solver {
 public:
  Solver(const SvmData& data, SvmSolutions& solutions) : data_(data), solutions_(solutions) {
    solutions.lanes = kWidth;
    solutions.intercepts = {};
    solutions.stride = stride_;
    solutions.features.assign(stride_ * data.features, 0);
    solutions.rows.assign(3 * kWidth * data.rows.size(), 0);
  }

  void solve(std::span<const SvmProblem> problems) {
    give_signs(problems);
    if (data_.squares.empty()) {
      count();
      find_values();
    }
    std::vector<std::uint32_t> order(data_.rows.size());
    std::iota(order.begin(), order.end(), 0);
    // The standard fixes this generator's numbers, though not what std::shuffle makes of them.
    std::mt19937_64 random;
    for (unsigned pass = 0; pass < data_.passes; ++pass) {
      for (std::size_t left = pass == 0 ? 0 : order.size(); left > 1; --left) {
        std::swap(order[left - 1], order[random() % left]);
      }
      descend(order, pass);
    }
    score_held_out(problems);
  }

 private:
  using Tag = hn::CappedTag<float, kLanes>;
  using Vector = hn::Vec<Tag>;
  static constexpr Tag d{};
  static constexpr std::size_t kWidth = hn::MaxLanes(d);

  enum FeaturePart : std::size_t { kWeight, kSquare, kInside = kWeight, kOutside = kSquare };
  enum RowPart : std::size_t { kDual, kSign, kCurvature };

  float* features(FeaturePart part) const { return solutions_.features.data() + part * kWidth; }
  float* state(std::size_t row, RowPart part) const {
    return solutions_.rows.data() + (3 * row + part) * kWidth;
  }
  static Vector all(float value) { return hn::Set(d, value); }
  static Vector load(const float* from) { return hn::LoadU(d, from); }
  static bool is_zero(Vector lanes) { return hn::AllTrue(d, hn::Eq(lanes, all(0))); }

  Vector sum(const SvmRow& row, FeaturePart part) const {
    const float* const cells = features(part);
    const std::size_t stride = stride_;
    const auto at = [&](std::size_t i) HWY_ATTR { return load(cells + stride * row.features[i]); };
    Vector total = all(0);
    std::size_t i = 0;
    for (; i + 4 <= row.features.size(); i += 4) {
      total = hn::Add(total, hn::Add(hn::Add(at(i), at(i + 1)), hn::Add(at(i + 2), at(i + 3))));
    }
    for (; i < row.features.size(); ++i) total = hn::Add(total, at(i));
    return total;
  }

  Vector squared_norm(const SvmRow& row) const {
    return hn::Mul(data_.squares.empty() ? sum(row, kSquare) : all(row.sum_of_squares),
                   all(row.scale * row.scale));
  }

  Vector score(const SvmRow& row, Vector intercept) const {
    return hn::MulAdd(sum(row, kWeight), all(row.scale), intercept);
  }

  /// Gives each row its signs: 1 in the class, -1 outside it, 0 if it is held out.
  void give_signs(std::span<const SvmProblem> problems) {
    for (std::size_t index = 0; index < data_.rows.size(); ++index) {
      const SvmRow& row = data_.rows[index];
      for (std::size_t lane = 0; lane < problems.size(); ++lane) {
        const auto [own, held_out] = problems[lane];
        const auto is_inside = static_cast<int>(std::ranges::count(row.classes, own));
        const int is_kept = index - held_out.begin >= held_out.size();
        state(index, kSign)[lane] = static_cast<float>(is_kept * (2 * is_inside - 1));
      }
    }
  }

  /// Leaves the counts inside and outside the class with each feature.
  void count() {
    for (std::size_t index = 0; index < data_.rows.size(); ++index) {
      const SvmRow& row = data_.rows[index];
      for (const FeaturePart part : {kInside, kOutside}) {
        const Vector amount = hn::IfThenElseZero(
            hn::Eq(load(state(index, kSign)), all(part == kInside ? 1 : -1)), all(row.weight));
        if (is_zero(amount)) continue;
        float* const cells = features(part);
        for (const std::size_t feature : row.features) {
          float* const cell = cells + 2 * kWidth * feature;
          hn::StoreU(hn::Add(load(cell), amount), d, cell);
        }
      }
    }
  }

  /// Replaces the counts by weights of 0 and squared values.
  void find_values() {
    const std::span<float> cells = solutions_.features;
    std::array<double, 2 * kWidth> norms{};
    for (std::size_t first = 0; first < cells.size(); first += 2 * kWidth) {
      for (std::size_t i = 0; i < 2 * kWidth; ++i) norms[i] += cells[first + i] + kSmoothing;
    }
    std::array<float, kWidth> balances{};
    for (std::size_t lane = 0; lane < kWidth && !cells.empty(); ++lane) {
      balances[lane] = static_cast<float>(norms[kWidth + lane] / norms[lane]);
    }
    Vector norm = all(1e-6F);
    for (std::size_t first = 0; first < cells.size(); first += 2 * kWidth) {
      const Vector inside = load(&cells[first]);
      const Vector outside = load(&cells[first + kWidth]);
      const Vector total = hn::Add(inside, outside);
      const Vector odds =
          hn::Div(hn::Add(inside, all(kSmoothing)), hn::Add(outside, all(kSmoothing)));
      const Vector ratio = hn::Abs(hn::Log(d, hn::Mul(odds, load(balances.data()))));
      const Vector square =
          hn::IfThenElseZero(hn::Ge(total, all(kRepeated)), hn::Mul(ratio, hn::Sqrt(ratio)));
      norm = hn::MulAdd(total, square, norm);
      hn::StoreU(all(0), d, &cells[first]);
      hn::StoreU(square, d, &cells[first + kWidth]);
    }
    factor_ = hn::Div(hn::Mul(sum_of_lengths(), all(kNormByCounts)), norm);
  }

  /// The sum over the rows of what their squared values are divided by.
  Vector sum_of_lengths() const {
    Vector total = all(0);
    for (std::size_t index = 0; index < data_.rows.size(); ++index) {
      const SvmRow& row = data_.rows[index];
      total = hn::MulAdd(hn::Abs(load(state(index, kSign))),
                         all(row.weight / (row.scale * row.scale)), total);
    }
    return total;
  }

  void prefetch(std::span<const std::uint32_t> order, std::size_t i) const {
    if (i + 2 >= order.size()) return;
    __builtin_prefetch(&data_.rows[order[i + 2]]);
    for (const RowPart part : {kDual, kSign, kCurvature})
      __builtin_prefetch(state(order[i + 1], part));
    const std::span<const std::uint32_t> next = data_.rows[order[i + 1]].features;
    for (std::size_t at = 0; at < next.size(); at += kFeaturesPerLine)
      __builtin_prefetch(&next[at]);
  }

  /// Moves each row's dual to its best value. Steps fade out during the last pass, so that the
  /// last few rows do not have the last word.
  void descend(std::span<const std::uint32_t> order, unsigned pass) {
    Vector intercept = load(solutions_.intercepts.data());
    for (std::size_t i = 0; i < order.size(); ++i) {
      prefetch(order, i);
      const SvmRow& row = data_.rows[order[i]];
      const Vector sign = load(state(order[i], kSign));
      if (is_zero(sign) || row.weight == 0) continue;
      const Vector dual = load(state(order[i], kDual));
      const Vector softness = all(1 / (2 * row.weight));
      const Vector slope =
          hn::MulAdd(sign, score(row, intercept), hn::MulSub(softness, dual, all(1)));
      float* const curvature = state(order[i], kCurvature);
      if (pass == 0) {
        hn::StoreU(hn::MulAdd(squared_norm(row), factor_, hn::Add(softness, all(kInterceptSquare))),
                   d, curvature);
      }
      const float pace = pass + 1 < data_.passes ? 1 : 1 - static_cast<float>(i) / order.size();
      const Vector moved =
          hn::Max(hn::NegMulAdd(slope, hn::Div(all(pace), load(curvature)), dual), all(0));
      hn::StoreU(moved, d, state(order[i], kDual));
      const Vector move = hn::Mul(hn::Sub(moved, dual), sign);
      if (is_zero(move)) continue;
      intercept = hn::MulAdd(move, all(kInterceptSquare), intercept);
      add_to_weights(row, hn::Mul(move, hn::Mul(factor_, all(row.scale))));
    }
    hn::StoreU(intercept, d, solutions_.intercepts.data());
  }

  void add_to_weights(const SvmRow& row, Vector step) {
    float* const cells = features(kWeight);
    if (const std::span<const float> squares = data_.squares; !squares.empty()) {
      for (const std::size_t feature : row.features) {
        float* const cell = cells + kWidth * feature;
        hn::StoreU(hn::MulAdd(step, all(squares[feature]), load(cell)), d, cell);
      }
      return;
    }
    for (const std::size_t feature : row.features) {
      float* const cell = cells + 2 * kWidth * feature;
      hn::StoreU(hn::MulAdd(step, load(cell + kWidth), load(cell)), d, cell);
    }
  }

  void score_held_out(std::span<const SvmProblem> problems) {
    const Vector intercept = load(solutions_.intercepts.data());
    for (std::size_t row = 0; row < data_.rows.size(); ++row) {
      if (hn::AllFalse(
              d, hn::And(hn::Eq(load(state(row, kSign)), all(0)), hn::FirstN(d, problems.size()))))
        continue;
      hn::StoreU(score(data_.rows[row], intercept), d, state(row, kDual));
    }
  }

  const SvmData& data_;
  SvmSolutions& solutions_;
  const std::size_t stride_ = data_.squares.empty() ? 2 * kWidth : kWidth;
  /// What the squared values are multiplied by.
  Vector factor_ = all(1);
};

std::size_t most_lanes() { return hn::Lanes(hn::CappedTag<float, kMostSvmLanes>()); }

/// The narrower the vectors, the more features fit the cache.
void solve_in_lanes(const SvmData& data, std::span<const SvmProblem> problems,
                    SvmSolutions& solutions) {
  if (problems.size() == 1) return Solver<1>(data, solutions).solve(problems);
  if (problems.size() <= 4) return Solver<4>(data, solutions).solve(problems);
  if (problems.size() <= 8) return Solver<8>(data, solutions).solve(problems);
  Solver<kMostSvmLanes>(data, solutions).solve(problems);
}

}  // namespace
}  // namespace bayesift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bayesift {

std::size_t svm_lanes() { return BAYESIFT_DISPATCH(most_lanes)(); }

void solve_svms(const SvmData& data, std::span<const SvmProblem> problems,
                SvmSolutions& solutions) {
  BAYESIFT_DISPATCH(solve_in_lanes)(data, problems, solutions);
}

}  // namespace bayesift
#endif
