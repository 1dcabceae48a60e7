#include <algorithm>
#include <cmath>

#include "train/bayes_terms.hpp"

namespace bayesift {
namespace {

/// Scores are floats, which cannot hold the ratios of much less smoothing.
constexpr double kLeastAlpha = 1e-6;

}  // namespace

BayesContext::BayesContext(const TrainingSet& set)
    : row_weight(static_cast<float>(usual_row_weight(set.counts.classes))),
      alpha(std::max(set.options.alpha, kLeastAlpha) * row_weight),
      all_rows_class(set.counts.classes.size() - set.options.multi_label),
      class_weights(set.class_weights),
      all_weight(sum_of_classes(class_weights, set.options.multi_label)),
      is_own(class_weights.size()),
      shares(is_own.size()) {
  leave_out({});
}

void BayesContext::leave_out(const Removal& removal) {
  const double weight = removal.weight;
  std::ranges::fill(is_own, 0);
  for (const auto [own, part] : removal.classes) is_own[own] = static_cast<float>(part / weight);
  const double rows = all_weight - weight;
  rows_left = static_cast<float>(rows);
  double squares = 0;
  for (std::size_t c = 0; c < shares.size(); ++c) {
    shares[c] = static_cast<float>((class_weights[c] - is_own[c] * weight) * (1 / rows));
    squares += shares[c] * shares[c];
  }
  squared_shares = static_cast<float>(squares);
}

std::array<double, kScoresPerFamily> BayesContext::bases(std::uint32_t class_index,
                                                         double class_total, double all_total,
                                                         double vocabulary) const {
  // Relative to the counts of all classes, which keeps the numbers small.
  const auto log_share = [&](double part, double each) {
    const double smoothing = each * std::max(vocabulary, 1.0);
    return std::log((std::max(part, 0.0) + smoothing) / (std::max(all_total, 0.0) + smoothing));
  };
  const double by_likelihood[] = {
      -log_share(class_total, alpha * kLightSmoothing), -log_share(class_total, alpha),
      class_index == all_rows_class ? 0 : log_share(all_total - class_total, alpha)};
  std::array<double, kScoresPerFamily> result{};
  for (std::size_t score = 0; score < kScoresPerFamily; ++score) {
    result[score] = by_likelihood[static_cast<int>(kBayesScores[score].likelihood)];
  }
  return result;
}

}  // namespace bayesift
