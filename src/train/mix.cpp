#include "train/mix.hpp"

#include <algorithm>
#include <cmath>

namespace bayesift {
namespace {

/// What scoring a row costs, in tokens times classes, and what all rows together may cost.
constexpr std::size_t kTokensPerRow = 32;
constexpr std::size_t kClassesPerToken = 6;
constexpr std::size_t kTuningBudget = 10'000'000;
constexpr std::size_t kFewestTuningRows = 400;

/// Beyond this many rows, more hardly improve a mix.
constexpr double kAmpleRows = 4000;
/// A mix may be fitted on rows that lack classes with at most this share of the data.
constexpr double kMostMissingShare = 0.1;
/// With this many rows, the data and the textbook have about an equal say.
constexpr double kRowsOfDoubt = 30;
constexpr double kRegularizationOfDoubt = 10;
constexpr std::size_t kFewestRowsForThreshold = 100;

/// Scales the cases' weights to 1 a row, and with one label a row, to each class's share of the
/// data.
void balance(std::span<CaseBlock> blocks, const TrainingSet& set) {
  std::vector<double> sampled(set.counts.classes.size());
  double cases = 0;
  for (const CaseBlock& block : blocks) {
    for (const CaseBlock::Case& one : block.cases) sampled[one.right_class] += one.weight;
    cases += static_cast<double>(block.cases.size());
  }
  const ClassTally all = all_rows(set.counts.classes);
  std::vector<double> factors;
  for (const auto& [key, tally] : set.counts.classes) {
    const double present = sampled[factors.size()];
    factors.push_back(set.options.multi_label ? all.rows / all.weight
                      : present > 0           ? cases * tally.weight / all.weight / present
                                              : 0);
  }
  for (CaseBlock& block : blocks) {
    for (CaseBlock::Case& one : block.cases)
      one.weight *= static_cast<float>(factors[one.right_class]);
  }
}

/// The number of rows whose class beats every rival.
std::size_t count_right(const CaseBlock& block, std::span<const float> odds) {
  return std::ranges::count_if(block.cases, [&](const CaseBlock::Case& one) {
    for (std::size_t i = one.rivals_begin; i < one.rivals_end; ++i) {
      const float lead = odds[i] - block.rivals[i].log_times;
      if (lead > 0 || (lead == 0 && block.rivals[i].class_index < one.right_class)) return false;
    }
    return true;
  });
}

/// A label of a row, as leave-one-out sees it.
struct Verdict {
  float odds;
  bool is_true;
  float weight;
};

/// Lists the verdicts, and returns the number of rows whose likeliest label is one of theirs.
std::size_t list_verdicts(const CaseBlock& block, std::span<const float> odds,
                          std::uint32_t all_rows, std::vector<Verdict>& verdicts) {
  std::size_t right = 0;
  for (std::size_t i = 0; i < block.cases.size();) {
    const std::size_t first = verdicts.size();
    for (const auto row = block.cases[i].row; i < block.cases.size() && block.cases[i].row == row;
         ++i) {
      const bool is_true = block.cases[i].right_class != all_rows;
      verdicts.push_back({is_true ? -odds[i] : odds[i], is_true, block.cases[i].weight});
    }
    right += std::ranges::max(std::span(verdicts).subspan(first), {}, &Verdict::odds).is_true;
  }
  return right;
}

/// The threshold with the best micro F1, if that is below one half.
double best_threshold(std::vector<Verdict>& verdicts) {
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
  return std::min(0.5, 1 / (1 + std::exp(-best_odds)));
}

/// Sets the estimate, and the threshold of a multi-label model.
void assess(std::span<const CaseBlock> blocks, std::size_t rows, const Coefficients& fitted,
            const TrainingSet& set, Fit& fit) {
  std::size_t right = 0;
  std::vector<Verdict> verdicts;
  for (const CaseBlock& block : blocks) {
    const std::vector<float> odds = rival_odds(block, fitted);
    right += set.options.multi_label
                 ? list_verdicts(block, odds, set.counts.classes.size() - 1, verdicts)
                 : count_right(block, odds);
  }
  fit.estimate = {static_cast<double>(right) / rows, rows};
  if (!verdicts.empty() && rows >= kFewestRowsForThreshold) {
    fit.mix.threshold = best_threshold(verdicts);
  }
}

}  // namespace

std::size_t rows_to_hold_out(const TrainingSet& set) {
  const std::span<const TuningRow> rows = set.rows;
  const std::size_t classes = set.counts.classes.size();
  // SVMs for several classes take so long that a larger sample adds little to the time.
  const bool has_time = set.options.kind == Kind::nbsvm && classes > 2;
  const std::size_t budget = has_time ? 4 * kTuningBudget : kTuningBudget;
  std::size_t count = 0;
  for (std::size_t cost = 0; count < rows.size() && cost < budget; ++count) {
    const std::size_t own =
        (rows[count].sampled->tokens + kTokensPerRow) * (classes + kClassesPerToken);
    cost += std::min(own, budget / kFewestTuningRows);
  }
  return count;
}

Mix blend_mixes(std::span<const Mix> mixes) {
  Mix blend;
  for (const Mix& mix : mixes) blend.fitted_rows += mix.fitted_rows;
  if (blend.fitted_rows == 0) return blend;
  double model_rows = 0;
  blend.threshold = 0;
  for (const Mix& mix : mixes) {
    const double share = static_cast<double>(mix.fitted_rows) / blend.fitted_rows;
    blend.views.resize(std::max(blend.views.size(), mix.views.size()));
    for (std::size_t view = 0; view < mix.views.size(); ++view)
      blend.views[view] += share * mix.views[view];
    for (const auto& [key, intercept] : mix.intercepts) blend.intercepts[key] += share * intercept;
    blend.threshold += share * mix.threshold;
    model_rows += share * mix.model_rows;
  }
  blend.model_rows = std::llround(model_rows);
  return blend;
}

bool is_worth_fitting(const TrainingSet& set, const Mix& mix) {
  const std::span rows = std::span(set.rows).first(set.held_out);
  if (mix.fitted_rows == 0) return true;
  const ClassTally all = all_rows(set.counts.classes);
  // A mix goes stale as the counts outgrow those that it was fitted to.
  const double freshness = std::min(1.0, static_cast<double>(mix.model_rows) / all.rows);
  if (2.0 * rows.size() < std::min(mix.fitted_rows * freshness, kAmpleRows)) return false;

  std::vector<bool> is_present(set.counts.classes.size());
  for (const TuningRow& row : rows) {
    for (const std::uint32_t class_index : row.classes) is_present[class_index] = true;
  }
  double missing = 0;
  std::size_t class_index = 0;
  for (const auto& [key, tally] : set.counts.classes)
    missing += is_present[class_index++] ? 0 : tally.weight;
  return missing <= kMostMissingShare * all.weight;
}

Fit fit_mix(std::span<CaseBlock> blocks, const TrainingSet& set, const Views& views,
            const Execution& execution) {
  Fit fit;
  Mix& mix = fit.mix;
  for (const View::Score score : views.scores) mix.views.push_back(score.default_coefficient);
  const std::size_t rows = set.held_out;
  const std::size_t classes = set.counts.classes.size();
  std::vector<bool> has_case(classes);
  for (const CaseBlock& block : blocks) {
    for (const CaseBlock::Case& one : block.cases) has_case[one.right_class] = true;
  }
  // Cases of one class would teach the mix to choose that class always.
  if (std::ranges::count(has_case, true) < 2) return fit;

  balance(blocks, set);
  const double doubt = kRowsOfDoubt / static_cast<double>(rows);
  FitRules rules{mix.views, 1 + kRegularizationOfDoubt * doubt, classes,
                 classes - set.options.multi_label};
  for (double& view : rules.centre) view *= doubt / (1 + doubt);
  const Coefficients fitted = fit_softmax(blocks, rules, execution);
  mix.views = fitted.views;
  const std::vector<std::string_view> keys = keys_of(set.counts.classes);
  for (std::size_t c = 0; c < classes; ++c) {
    if (fitted.intercepts[c] != 0) mix.intercepts.emplace(keys[c], fitted.intercepts[c]);
  }
  mix.fitted_rows = rows;
  mix.model_rows = all_rows(set.counts.classes).rows;
  assess(blocks, rows, fitted, set, fit);
  return fit;
}

Coefficients coefficients_of(const Mix& mix, const ClassTallies& classes) {
  Coefficients coefficients{mix.views, {}};
  for (const auto& [key, tally] : classes) {
    const auto found = mix.intercepts.find(key);
    coefficients.intercepts.push_back(found != mix.intercepts.end() ? found->second : 0);
  }
  return coefficients;
}

}  // namespace bayesift
