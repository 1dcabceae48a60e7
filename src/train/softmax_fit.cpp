#include "train/softmax_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.hpp"
#include "base/shards.hpp"
#include "train/lbfgs.hpp"
#include "train/small_algebra.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kMostIntercepts = 128;
constexpr std::size_t kRivalsPerTask = 2048;
constexpr std::size_t kMostTasks = 16;
constexpr int kMostSteps = 40;
/// Newton's method takes few steps, but their time grows with the square and the cube of the views.
/// With more than this many, as a wide table has, the fit does without the Hessian.
constexpr std::size_t kMostViewsForNewton = 128;
/// The fit ends when a step promises less than this fall in the loss, which is summed over cases.
constexpr double kSmallGain = 0.2;
/// A class less likely than this adds too little curvature to be worth its time.
constexpr float kLeastProbability = 3e-3F;

/// The loss, with its gradient and the lower triangle of its Hessian. The unknowns are the views
/// and then the intercepts, of which the last is a spare that classes without one write to.
struct Derivatives : Slope {
  Derivatives(std::size_t unknowns, bool with_hessian)
      : Slope{0, std::vector<double>(unknowns)}, hessian(with_hessian ? unknowns * unknowns : 0) {}

  void add(const Derivatives& other) {
    loss += other.loss;
    std::ranges::transform(gradient, other.gradient, gradient.begin(), std::plus());
    std::ranges::transform(hessian, other.hessian, hessian.begin(), std::plus());
  }

  std::vector<double> hessian;
};

/// Works out the loss of some cases at a point, and its derivatives.
class Differentiator {
 public:
  Differentiator(const Coefficients& at, std::span<const std::size_t> unknown_of_class,
                 std::size_t unknowns, bool with_hessian)
      : at_(at),
        unknown_of_class_(unknown_of_class),
        width_(at.views.size()),
        result_(unknowns, with_hessian),
        mean_(width_),
        centred_(width_),
        view_gradient_(width_),
        view_columns_(with_hessian ? unknowns * width_ : 0) {}

  void add(const CaseBlock& block) {
    std::vector<float> shares = rival_odds(block, at_);
    for (const CaseBlock::Case& one : block.cases) {
      const std::span rivals(shares.data() + one.rivals_begin, shares.data() + one.rivals_end);
      const float right_share = to_probabilities(rivals, one.weight);
      if (!result_.hessian.empty() && right_share < 1 - kLeastProbability)
        add_curvature(block, one, rivals, right_share);
      result_.gradient[unknown_of_class_[one.right_class]] -= one.weight * (1 - right_share);
      for (std::size_t i = one.rivals_begin; i < one.rivals_end; ++i) {
        shares[i] *= one.weight;
        result_.gradient[unknown_of_class_[block.rivals[i].class_index]] += shares[i];
      }
    }
    std::ranges::fill(view_gradient_, 0);
    add_weighted_rows(block.leads.data(), shares, view_gradient_);
    for (std::size_t view = 0; view < width_; ++view)
      result_.gradient[view] += view_gradient_[view];
  }

  Derivatives take() {
    const std::size_t unknowns = result_.gradient.size();
    for (std::size_t row = 0; row * width_ < view_columns_.size(); ++row) {
      std::copy_n(&view_columns_[row * width_], width_, &result_.hessian[row * unknowns]);
    }
    return std::move(result_);
  }

 private:
  struct Contender {
    std::size_t unknown;
    const float* leads;
    float share;
  };

  /// Turns the rivals' odds into probabilities, adds the loss, and returns the right class's.
  float to_probabilities(std::span<float> rivals, float weight) {
    float largest = 0;
    for (const float odds : rivals) largest = std::max(largest, odds);
    const float right = std::exp(-largest);
    float sum = right;
    for (float& odds : rivals) sum += odds = std::exp(std::max(odds - largest, -40.0F));
    for (float& share : rivals) share /= sum;
    result_.loss += weight * (largest + std::log(sum));
    return right / sum;
  }

  /// Adds the covariance of the unknowns' factors among the likely classes.
  void add_curvature(const CaseBlock& block, const CaseBlock::Case& one,
                     std::span<const float> rivals, float right_share) {
    contenders_.assign(1, {unknown_of_class_[one.right_class], nullptr, right_share});
    float sum = right_share;
    for (std::size_t i = one.rivals_begin; i < one.rivals_end; ++i) {
      const float share = rivals[i - one.rivals_begin];
      if (share < kLeastProbability) continue;
      contenders_.push_back(
          {unknown_of_class_[block.rivals[i].class_index], &block.leads[i * width_], share});
      sum += share;
    }
    std::ranges::fill(mean_, 0);
    for (Contender& contender : contenders_) {
      contender.share /= sum;
      if (contender.leads != nullptr)
        add_weighted_rows(contender.leads, {&contender.share, 1}, mean_);
    }
    const std::size_t unknowns = result_.gradient.size();
    for (const auto& [unknown, leads, share] : contenders_) {
      const float weight = one.weight * share;
      for (std::size_t view = 0; view < width_; ++view) {
        centred_[view] = (leads != nullptr ? leads[view] : 0) - mean_[view];
      }
      add_outer_product(centred_, weight, view_columns_.data());
      add_weighted_rows(centred_.data(), {&weight, 1}, {&view_columns_[unknown * width_], width_});
      double* row = &result_.hessian[unknown * unknowns];
      row[unknown] += weight;
      for (const Contender& other : contenders_) row[other.unknown] -= weight * other.share;
    }
  }

  const Coefficients& at_;
  std::span<const std::size_t> unknown_of_class_;
  std::size_t width_;
  Derivatives result_;
  std::vector<Contender> contenders_;
  std::vector<float> mean_;
  std::vector<float> centred_;
  std::vector<float> view_gradient_;
  /// The Hessian's columns for the views.
  std::vector<float> view_columns_;
};

/// The penalised loss, as a function of the unknowns.
class Objective {
 public:
  Objective(std::span<const CaseBlock> blocks, const FitRules& rules)
      : blocks_(blocks), width_(rules.centre.size()), centre_(rules.centre) {
    choose_intercepts(rules.classes, rules.reference_class);
    centre_.resize(unknowns_);
    penalty_.assign(unknowns_, rules.regularization);
    std::vector<double> squares(width_);
    std::size_t rivals = 0;
    for (const CaseBlock& block : blocks) {
      for (std::size_t rival = 0; rival < block.rivals.size(); ++rival) {
        const float* leads = &block.leads[rival * width_];
        for (std::size_t view = 0; view < width_; ++view)
          squares[view] += leads[view] * leads[view];
      }
      rivals += block.rivals.size();
    }
    // A view that hardly varies when rows are left out, such as one whose features all occur once,
    // can still be large on other texts. It must not be scaled up.
    constexpr double kLeastVariance = 1;
    for (std::size_t view = 0; view < width_; ++view) {
      penalty_[view] *= squares[view] / (2.0 * rivals) + kLeastVariance;
      if (!rules.leeways.empty()) penalty_[view] /= rules.leeways[view];
    }
    const std::size_t tasks = std::clamp<std::size_t>(rivals / kRivalsPerTask, 1, kMostTasks);
    shards_ = cut_shards(blocks.size(), (blocks.size() + tasks - 1) / tasks);
  }

  std::size_t unknowns() const { return unknowns_; }
  bool has_hessian() const { return width_ <= kMostViewsForNewton; }
  /// Each unknown's penalty follows the variance of its factor.
  std::span<const double> penalties() const { return penalty_; }

  Coefficients coefficients(std::span<const double> point) const {
    Coefficients result{{point.begin(), point.begin() + width_}, {}};
    for (const std::size_t unknown : unknown_of_class_) result.intercepts.push_back(point[unknown]);
    return result;
  }

  Derivatives derivatives_at(std::span<const double> point, const Execution& execution) const {
    const Coefficients at = coefficients(point);
    std::vector<Derivatives> parts(shards_.size(), Derivatives(0, false));
    parallel_for(execution, "tuning", shards_.size(), [&](std::size_t task, unsigned) {
      Differentiator differentiator(at, unknown_of_class_, unknowns_, has_hessian());
      for (const CaseBlock& block : blocks_.subspan(shards_[task].begin, shards_[task].size())) {
        differentiator.add(block);
      }
      parts[task] = differentiator.take();
    });
    Derivatives sum(unknowns_, has_hessian());
    for (const Derivatives& part : parts) sum.add(part);
    // The spare stays 0.
    sum.gradient.back() = 0;
    if (has_hessian()) std::fill(sum.hessian.end() - unknowns_, sum.hessian.end(), 0);
    for (std::size_t i = 0; i < unknowns_; ++i) {
      const double distance = point[i] - centre_[i];
      sum.loss += penalty_[i] * distance * distance / 2;
      sum.gradient[i] += penalty_[i] * distance;
      if (has_hessian()) sum.hessian[i * unknowns_ + i] += penalty_[i];
    }
    return sum;
  }

 private:
  void choose_intercepts(std::size_t classes, std::size_t reference_class) {
    std::vector<std::size_t> cases(classes);
    for (const CaseBlock& block : blocks_) {
      for (const CaseBlock::Case& one : block.cases)
        cases[one.right_class] += one.right_class != reference_class;
    }
    std::vector<std::size_t> order(classes);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t c) { return cases[c]; });
    const std::size_t chosen = std::min(kMostIntercepts, classes - std::ranges::count(cases, 0));
    unknowns_ = width_ + chosen + 1;
    unknown_of_class_.assign(classes, unknowns_ - 1);
    for (std::size_t i = 0; i < chosen; ++i) unknown_of_class_[order[i]] = width_ + i;
  }

  std::span<const CaseBlock> blocks_;
  std::vector<Shard> shards_;
  std::size_t width_;
  std::size_t unknowns_ = 0;
  std::vector<std::size_t> unknown_of_class_;
  std::vector<double> centre_;
  std::vector<double> penalty_;
};

/// What to subtract from `point` to reach the least of `derivatives` with no view negative.
/// `is_held` marks the views that end at 0, and starts as a guess.
std::vector<double> newton_step(const Derivatives& derivatives, std::span<const double> point,
                                std::vector<bool>& is_held) {
  // A steep bowl around 0 holds a view there, and shows which way the view is pulled.
  constexpr double kHoldingFactor = 1e8;
  constexpr int kMostRounds = 12;
  std::vector<double> step;
  for (int round = 0; round < kMostRounds; ++round) {
    Derivatives held = derivatives;
    for (std::size_t view = 0; view < is_held.size(); ++view) {
      double& curvature = held.hessian[view * point.size() + view];
      held.gradient[view] += is_held[view] * kHoldingFactor * curvature * point[view];
      curvature += is_held[view] * kHoldingFactor * curvature;
    }
    step = solve_positive_definite(std::move(held.hessian), std::move(held.gradient));
    bool is_settled = true;
    for (std::size_t view = 0; view < is_held.size(); ++view) {
      const bool is_negative = step[view] > point[view];
      is_settled &= is_negative == is_held[view];
      is_held[view] = is_negative;
      if (is_negative) step[view] = point[view];
    }
    if (is_settled) break;
  }
  return step;
}

}  // namespace

std::vector<float> rival_odds(const CaseBlock& block, const Coefficients& coefficients) {
  const std::vector<float> views(coefficients.views.begin(), coefficients.views.end());
  std::vector<float> odds(block.rivals.size());
  multiply(block.leads.data(), views, odds);
  for (const CaseBlock::Case& one : block.cases) {
    for (std::size_t i = one.rivals_begin; i < one.rivals_end; ++i) {
      const auto [rival, offset, log_times] = block.rivals[i];
      odds[i] += offset + coefficients.intercepts[rival] - coefficients.intercepts[one.right_class];
    }
  }
  return odds;
}

Coefficients fit_softmax(std::span<const CaseBlock> blocks, const FitRules& rules,
                         const Execution& execution) {
  const Objective objective(blocks, rules);
  if (!objective.has_hessian()) {
    const auto slope_at = [&](std::span<const double> point) -> Slope {
      return objective.derivatives_at(point, execution);
    };
    return objective.coefficients(
        minimise_by_lbfgs(slope_at, objective.penalties(), rules.centre.size(), kSmallGain));
  }
  std::vector<double> point(objective.unknowns());
  std::vector<bool> is_held(rules.centre.size());
  Derivatives here = objective.derivatives_at(point, execution);
  std::vector<double> step = newton_step(here, point, is_held);
  for (int steps = 0; steps < kMostSteps; ++steps) {
    std::vector<double> next(point.size());
    std::ranges::transform(point, step, next.begin(), std::minus());
    const double gain =
        std::inner_product(step.begin(), step.end(), here.gradient.begin(), 0.0) / 2;
    if (std::abs(gain) < kSmallGain) return objective.coefficients(next);
    Derivatives there = objective.derivatives_at(next, execution);
    if (there.loss < here.loss) {
      point = std::move(next);
      here = std::move(there);
      step = newton_step(here, point, is_held);
    } else {
      for (double& part : step) part /= 4;
    }
  }
  return objective.coefficients(point);
}

}  // namespace bayesift
