#include "train/mix.hpp"

#include <algorithm>
#include <cmath>

#include "train/estimate.hpp"
#include "train/list_cases.hpp"

namespace bayesift {
namespace {

/// With this many rows, the data and the default coefficients have about an equal say.
constexpr double kRowsOfDoubt = 30;
constexpr double kRegularizationOfDoubt = 10;

/// Scales the cases' weights to 1 a row, and with one label a row, to each class's share of the
/// data.
void balance(std::span<CaseBlock> blocks, const TrainingSet& set) {
  std::vector<double> sampled(set.classes());
  double rows = 0;
  for (const CaseBlock& block : blocks) {
    for (const CaseBlock::Case& one : block.cases) {
      sampled[one.right_class] += one.weight;
      rows += one.rows;
    }
  }
  const double all_weight = all_rows(set.prior_classes).weight;
  std::vector<double> factors;
  for (const auto& [key, tally] : set.prior_classes) {
    const double present = sampled[factors.size()];
    factors.push_back(set.options.multi_label ? 1 / mean_row_weight(set.counts.classes)
                      : present > 0           ? rows * tally.weight / all_weight / present
                                              : 0);
  }
  for (CaseBlock& block : blocks) {
    for (CaseBlock::Case& one : block.cases)
      one.weight *= static_cast<float>(factors[one.right_class]);
  }
}

}  // namespace

Fit fit_mix(const TrainingSet& set, const Families& families, const Views& views,
            const Execution& execution) {
  std::vector<CaseBlock> blocks =
      list_cases(set, set.held_out, Members::leading, families, views, execution);
  Mix mix;
  for (const View::Score score : views.scores) mix.views.push_back(score.default_coefficient);
  std::vector<bool> has_case(set.classes());
  for (const CaseBlock& block : blocks) {
    for (const CaseBlock::Case& one : block.cases) has_case[one.right_class] = true;
  }
  // Cases of one class would teach the mix to choose that class always.
  if (std::ranges::count(has_case, true) < 2) return {mix};

  balance(blocks, set);
  mix.fitted_rows = count_rows(blocks);
  const double doubt = kRowsOfDoubt / static_cast<double>(mix.fitted_rows);
  FitRules rules{mix.views, 1 + kRegularizationOfDoubt * doubt, set.classes(),
                 set.classes() - set.options.multi_label};
  for (double& view : rules.centre) view *= doubt / (1 + doubt);
  for (const View::Score score : views.scores) rules.leeways.push_back(score.leeway);
  const Coefficients fitted = fit_softmax(blocks, rules, execution);
  mix.views = fitted.views;
  const std::vector<std::string_view> keys = keys_of(set.counts.classes);
  for (std::size_t c = 0; c < keys.size(); ++c) {
    if (fitted.intercepts[c] != 0) mix.intercepts.emplace(keys[c], fitted.intercepts[c]);
  }
  if (set.options.multi_label) mix.threshold = choose_threshold(blocks, fitted, set);
  Estimate estimate = estimate_of(blocks, fitted, set);
  if (views.unlabelled.size() != 0) {
    for (CaseBlock& block : blocks) {
      for (auto at = views.unlabelled.begin; at < block.leads.size(); at += views.scores.size()) {
        std::fill_n(&block.leads[at], views.unlabelled.size(), 0);
      }
    }
    estimate.without_unlabelled =
        estimate_of(blocks, fit_softmax(blocks, rules, execution), set).accuracy;
  }
  return {std::move(mix), std::move(estimate)};
}

Coefficients coefficients_of(const Mix& mix, const Views& views, const ClassTallies& classes) {
  Coefficients coefficients{mix.views, {}};
  coefficients.views.resize(views.scores.size());
  for (const auto& [key, tally] : classes) {
    const auto found = mix.intercepts.find(key);
    coefficients.intercepts.push_back(found != mix.intercepts.end() ? found->second : 0);
  }
  return coefficients;
}

}  // namespace bayesift
