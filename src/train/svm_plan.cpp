#include "train/svm_plan.hpp"

#include "train/folds.hpp"

namespace bayesift {
namespace {

/// Work is counted in tokens, once for each vector of problems. A row costs this many more.
constexpr std::size_t kSvmWorkOfRow = 16;
/// What `auto` may spend on the SVM of words. Past it, that learns from only some of the rows.
constexpr std::size_t kSvmBudget = 20'000'000;
/// Phrases and grams multiply the work by about this.
constexpr std::size_t kWorkOfAllFeatures = 4;
/// In more text than this, most words are common enough to do without their grams.
constexpr std::size_t kMostTokensForGrams = 2'500'000;

std::vector<SvmProblem> list_problems(const TrainingSet& set, std::size_t groups,
                                      std::size_t held_out) {
  // Of two classes, one against the other says it all.
  const std::size_t labels = set.classes() - set.options.multi_label;
  const bool is_pair = set.classes() == 2 && labels == 2;
  std::vector<SvmProblem> problems;
  for (const Shard fold : list_folds(set.groups, groups, held_out)) {
    for (std::uint32_t c = is_pair; c < labels; ++c) problems.push_back({c, fold});
  }
  return problems;
}

}  // namespace

SvmPlan plan_svms(const TrainingSet& set, std::size_t held_out) {
  // Where every class has one row, none can be held out.
  if (set.groups.size() <= set.classes()) return {};
  const std::size_t budget = set.options.kind == Kind::nbsvm ? SIZE_MAX : kSvmBudget;
  const std::size_t tokens = set.kept->list.tokens.size();
  const std::size_t all_rows = set.groups.rows.size();
  for (std::size_t groups = set.groups.size(); groups >= held_out; groups = groups * 4 / 5) {
    SvmPlan plan{groups == set.groups.size() ? all_rows : set.groups.starts[groups],
                 list_problems(set, groups, held_out)};
    const std::size_t vectors = (plan.problems.size() + kMostSvmLanes - 1) / kMostSvmLanes;
    const std::size_t work = (tokens / all_rows + kSvmWorkOfRow) * plan.rows * vectors;
    if (work > budget) continue;
    plan.has_phrases = work * kWorkOfAllFeatures <= budget;
    plan.has_grams = plan.has_phrases && tokens <= kMostTokensForGrams;
    return plan;
  }
  return {};
}

}  // namespace bayesift
