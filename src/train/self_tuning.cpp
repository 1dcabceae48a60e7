#include "train/self_tuning.hpp"

#include "train/list_cases.hpp"

namespace bayesift {

TunedWeights weigh_by_tuning(const TrainingSet& set, Families families, const Mix& inherited,
                             const Execution& execution) {
  const Views views = make_views(set, families, execution);
  Fit fit{inherited};
  if (is_worth_fitting(set, inherited)) {
    std::vector<CaseBlock> cases = list_cases(set, set.held_out, families, views, execution);
    fit = fit_mix(cases, set, views, execution);
  }
  require_well_formed(fit.mix.views.size() == views.scores.size());
  const Coefficients mix = coefficients_of(fit.mix, set.counts.classes);
  return {std::move(fit), fold_views(views, mix, set, families, execution)};
}

}  // namespace bayesift
