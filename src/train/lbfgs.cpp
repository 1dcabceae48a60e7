#include "train/lbfgs.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

namespace bayesift {
namespace {

constexpr std::size_t kRememberedSteps = 10;
constexpr int kMostEvaluations = 300;

/// A step that was taken, and how it changed the loss and the gradient.
struct PastStep {
  std::vector<double> move;
  std::vector<double> turn;
  double gain;
};

std::vector<double> difference(std::vector<double> a, std::span<const double> b) {
  std::ranges::transform(a, b, a.begin(), std::minus());
  return a;
}

/// The two-loop recursion: the gradient times the inverse Hessian that `past` suggests. Only the
/// `free` unknowns take part.
std::vector<double> quasi_newton_step(std::span<const double> gradient,
                                      const std::deque<PastStep>& past,
                                      std::span<const double> curvatures,
                                      std::span<const std::size_t> free) {
  std::vector<double> step(gradient.size());
  const auto add = [&](double times, std::span<const double> other) {
    for (const std::size_t i : free) step[i] += times * other[i];
  };
  const auto dot = [&](std::span<const double> a, std::span<const double> b) {
    double sum = 0;
    for (const std::size_t i : free) sum += a[i] * b[i];
    return sum;
  };
  const auto scaled = [&](std::vector<double> vector, double times) {
    for (const std::size_t i : free) vector[i] *= times / curvatures[i];
    return vector;
  };

  add(1, gradient);
  // With no past to go by, the step has the length 1.
  double scale = 1 / std::sqrt(std::max(dot(step, scaled(step, 1)), 1.0));
  std::vector<std::pair<const PastStep*, double>> used;
  for (const PastStep& one : past) {
    const double bend = dot(one.move, one.turn);
    if (bend <= 0) continue;
    if (used.empty()) scale = bend / dot(one.turn, scaled(one.turn, 1));
    used.emplace_back(&one, dot(one.move, step) / bend);
    add(-used.back().second, one.turn);
  }
  step = scaled(step, scale);
  for (; !used.empty(); used.pop_back()) {
    const auto [one, share] = used.back();
    add(share - dot(one->turn, step) / dot(one->move, one->turn), one->move);
  }
  return step;
}

}  // namespace

std::vector<double> minimise_by_lbfgs(const std::function<Slope(std::span<const double>)>& slope_at,
                                      std::span<const double> curvatures, std::size_t bounded,
                                      double small_gain) {
  std::vector<double> point(curvatures.size());
  Slope here = slope_at(point);
  // The latest is first.
  std::deque<PastStep> past;
  std::vector<double> step;
  for (int evaluations = 0; evaluations < kMostEvaluations; ++evaluations) {
    if (step.empty()) {
      std::vector<std::size_t> free;
      for (std::size_t i = 0; i < point.size(); ++i) {
        if (i >= bounded || point[i] > 0 || here.gradient[i] < 0) free.push_back(i);
      }
      step = quasi_newton_step(here.gradient, past, curvatures, free);
    }
    std::vector<double> next = difference(point, step);
    for (double& unknown : std::span(next).first(bounded)) unknown = std::max(unknown, 0.0);
    Slope there = slope_at(next);
    if (!(there.loss <= here.loss)) {
      for (double& part : step) part /= 4;
      continue;
    }
    past.push_front({difference(next, point), difference(there.gradient, here.gradient),
                     here.loss - there.loss});
    point = std::move(next);
    here = std::move(there);
    step.clear();
    if (past.size() <= kRememberedSteps) continue;
    past.pop_back();
    double gain = 0;
    for (const PastStep& one : past) gain += one.gain;
    if (gain < small_gain) break;
  }
  return point;
}

}  // namespace bayesift
