#include "train/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "model/description.hpp"
#include "model/priors.hpp"
#include "model/softmax.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kFewestRowsForThreshold = 100;

/// Visits the cases of each row of `block`. Only a multi-label model has several for one row.
template <class Visit>
void for_each_row(const CaseBlock& block, Visit visit) {
  for (auto begin = block.cases.begin(), end = begin; begin != block.cases.end(); begin = end) {
    while (end != block.cases.end() && end->row == begin->row) ++end;
    visit(std::span(begin, end));
  }
}

double lone_rows_of(std::span<const CaseBlock> blocks) {
  double rows = 0;
  for (const CaseBlock& block : blocks) rows += block.lone_rows;
  return rows;
}

/// A label of a held-out row of a multi-label model.
struct Verdict {
  float odds;
  bool is_true;
  float weight;
};

Verdict verdict_of(const CaseBlock::Case& one, std::span<const float> odds,
                   const TrainingSet& set) {
  const bool is_true = one.right_class + 1 != set.classes();
  return {is_true ? -odds[one.rivals_begin] : odds[one.rivals_begin], is_true, one.weight};
}

/// The accuracy is how often the likeliest label is one of the row's.
Estimate estimate_labels(std::span<const CaseBlock> blocks, const Coefficients& mix,
                         const TrainingSet& set) {
  Estimate estimate{0, count_rows(blocks)};
  for (const CaseBlock& block : blocks) {
    const std::vector<float> odds = rival_odds(block, mix);
    for_each_row(block, [&](std::span<const CaseBlock::Case> cases) {
      const auto odds_of = [&](const auto& one) { return verdict_of(one, odds, set).odds; };
      const CaseBlock::Case likeliest = std::ranges::max(cases, {}, odds_of);
      estimate.accuracy += verdict_of(likeliest, odds, set).is_true * likeliest.rows;
    });
  }
  estimate.accuracy = std::min(estimate.accuracy / static_cast<double>(estimate.rows), 1.0);
  estimate.baseline = largest_share(set.prior_classes);
  return estimate;
}

/// Sums over the held-out rows of one class, each by its weight.
struct HeldOutSums {
  double rows = 0;
  double weight = 0;
  double right = 0;
  double known = 0;
  double confidence = 0;
};

}  // namespace

std::uint64_t count_rows(std::span<const CaseBlock> blocks) {
  double rows = lone_rows_of(blocks);
  for (const CaseBlock& block : blocks)
    for_each_row(block, [&](auto cases) { rows += cases[0].rows; });
  return std::max<std::int64_t>(std::llround(rows), 1);
}

Guess winner_of(const CaseBlock::Case& one, const CaseBlock& block, std::span<const float> odds) {
  std::uint32_t winner = one.right_class;
  float largest = 0;
  for (std::size_t i = one.rivals_begin; i < one.rivals_end; ++i) {
    const auto [rival, offset, log_times] = block.rivals[i];
    const float lead = odds[i] - log_times;
    if (lead < largest || (lead == largest && rival > winner)) continue;
    largest = lead;
    winner = rival;
  }
  double sum = std::exp(-largest);
  for (std::size_t i = one.rivals_begin; i < one.rivals_end; ++i)
    sum += std::exp(odds[i] - largest);
  return {winner, 1 / sum};
}

Estimate estimate_of(std::span<const CaseBlock> blocks, Coefficients mix, const TrainingSet& set) {
  if (set.options.multi_label) return estimate_labels(blocks, mix, set);
  const std::vector<double> priors = log_priors(set.prior_classes, set.options);
  const std::vector<double> shares = log_shares(set.prior_classes, set.options);
  for (std::size_t c = 0; c < priors.size(); ++c) mix.intercepts[c] += priors[c] - shares[c];

  std::vector<HeldOutSums> sums(set.classes());
  for (const CaseBlock& block : blocks) {
    const std::vector<float> odds = rival_odds(block, mix);
    for (const CaseBlock::Case& one : block.cases) {
      const Guess winner = winner_of(one, block, odds);
      HeldOutSums& own = sums[one.right_class];
      own.rows += one.rows;
      own.weight += one.weight;
      own.right += winner.class_index == one.right_class ? one.weight : 0;
      own.known += one.weight * one.known;
      own.confidence += one.weight * winner.probability;
    }
  }
  Estimate estimate{0, count_rows(blocks)};
  double judged = 0;
  for (const HeldOutSums& own : sums) {
    const double share = std::exp(priors[estimate.classes.size()]);
    const double scale = own.weight > 0 ? 1 / own.weight : 0;
    estimate.classes.push_back({static_cast<std::uint64_t>(std::llround(own.rows)), share,
                                own.right * scale, own.known * scale, own.confidence * scale});
    estimate.baseline = std::max(estimate.baseline, share);
    estimate.accuracy += share * own.right * scale;
    judged += own.weight > 0 ? share : 0;
  }
  // A row whose class has no other rows would have been labelled wrongly.
  const double lone = std::min(lone_rows_of(blocks) / static_cast<double>(estimate.rows), 1.0);
  estimate.accuracy = judged > 0 ? std::min(estimate.accuracy / judged, 1.0) * (1 - lone) : 0;
  return estimate;
}

double choose_threshold(std::span<const CaseBlock> blocks, const Coefficients& mix,
                        const TrainingSet& set) {
  if (count_rows(blocks) < kFewestRowsForThreshold) return Mix().threshold;
  std::vector<Verdict> verdicts;
  for (const CaseBlock& block : blocks) {
    const std::vector<float> odds = rival_odds(block, mix);
    for (const CaseBlock::Case& one : block.cases) verdicts.push_back(verdict_of(one, odds, set));
  }
  std::ranges::stable_sort(verdicts, std::greater(), &Verdict::odds);
  double true_labels = 0;
  for (const Verdict& verdict : verdicts) true_labels += verdict.is_true * verdict.weight;
  double hits = 0;
  double chosen = 0;
  double best_f1 = 0;
  double best_odds = 0;
  for (const auto [odds, is_true, weight] : verdicts) {
    hits += is_true * weight;
    chosen += weight;
    if (const double f1 = 2 * hits / (chosen + true_labels); f1 > best_f1) {
      best_f1 = f1;
      best_odds = odds;
    }
  }
  return std::min(0.5, sigmoid(best_odds));
}

}  // namespace bayesift
