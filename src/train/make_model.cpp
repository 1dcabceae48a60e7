#include "train/make_model.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/model_parts.hpp"
#include "train/mix.hpp"
#include "train/textbook.hpp"

namespace bayesift {
namespace {

/// Beyond this many rows, more hardly improve a mix.
constexpr std::uint64_t kAmpleRows = 2000;
/// A mix may be fitted on rows that lack classes with at most this share of the data.
constexpr double kMostMissingShare = 0.1;

/// What the stages after the rows give.
struct Trained {
  Counts counts;
  Weights weights;
  Fit fit = {};
  std::optional<Fit> inherited = {};
};

/// The features to score. Throws DataError if there is nothing to tell the classes apart by.
Families choose_features(const CountTable& table, Extent extent, const ModelInput& input,
                         const Execution& execution) {
  const Options& options = input.options;
  Families families = list_families(table, extent, options, execution);
  const auto has_features = [](const Family& family) { return family.vocabulary != 0; };
  if (std::ranges::any_of(families.all, has_features)) return families;
  if (input.schema.has_cells()) return families;
  const char* cause =
      table.features() != 0              ? "no feature is as frequent as --min-count asks. Lower it"
      : !options.text.stop_words.empty() ? "--stop-words leaves no word. Drop that option"
      : options.text.tokens != Tokens::unicode ? "--tokens finds no word. Drop that option"
      : options.text.strip_urls                ? "--strip-urls leaves no word. Drop that option"
                                               : "every text is empty. Check --text-column";
  throw DataError(fmt::format("there is nothing to learn from: {}.", cause));
}

Trained train_by_textbook(const ModelInput& input, const Execution& execution) {
  const Counts counts = input.learned.counts.value_or(Counts{});
  require_rows(counts.classes);
  Families families =
      choose_features(*counts.table, {mean_row_weight(counts.classes)}, input, execution);
  return {counts, weigh_by_textbook(std::move(families), counts.classes, input.options,
                                    input.schema, execution)};
}

/// Whether the kept rows are enough, and of enough classes, to do better than an `inherited` mix.
bool can_replace(const Mix& inherited, const TrainingSet& set) {
  if (inherited.fitted_rows == 0) return true;
  if (set.groups.size() < std::min(inherited.fitted_rows, kAmpleRows)) return false;
  std::vector<double> missing = set.class_weights;
  for (std::size_t group = 0; group < set.held_out; ++group) {
    for (const std::uint32_t c : set.classes_of(set.groups[group][0])) missing[c] = 0;
  }
  return sum_of_classes(missing, false) <=
         kMostMissingShare * sum_of_classes(set.class_weights, false);
}

Trained train_by_tuning(const ModelInput& input, const Execution& execution) {
  const TrainingSet set = make_training_set(input.learned, input.options, input.schema, execution);
  const SvmPlan svms = plan_svms(set, set.held_out);
  Families families =
      choose_features(*set.counts.table, set.extent(svms.has_phrases), input, execution);
  const Views views = make_views(set, families, svms, *input.unlabelled, execution);

  std::optional<Fit> inherited = input.learned.counts ? input.inherited : std::nullopt;
  if (inherited && input.tuning_rows) {
    const TrainingSet other = with_other_rows(set, input.tuning_rows, execution);
    Fit tuned =
        fit_mix(other, families, make_views(other, families, {}, KeptRows(), execution), execution);
    if (tuned.estimate) {
      // What it says of each class would not outlast a change of the classes.
      tuned.estimate->classes.clear();
      inherited = std::move(tuned);
    }
  }
  Fit fit = inherited && !can_replace(inherited->mix, set)
                ? *inherited
                : fit_mix(set, families, views, execution);
  const Coefficients mix = coefficients_of(fit.mix, views, set.counts.classes);
  return {set.counts, fold_views(views, mix, set, families, execution), std::move(fit),
          std::move(inherited)};
}

std::uint64_t count_features(const Counts& counts, const Schema& schema) {
  std::uint64_t features = counts.table->features();
  for (std::size_t column = 0; column < schema.category.size(); ++column) {
    features += category_counts(counts.classes, column).size();
  }
  return features;
}

}  // namespace

Description describe(const ModelInput& input) {
  return {.options = input.options,
          .schema = input.schema,
          .classes = input.learned.counts.value_or(Counts{}).classes,
          .inherited = input.inherited};
}

Model make_model(const ModelInput& input, const Execution& execution) {
  const auto train = tunes_itself(input.options.kind) ? train_by_tuning : train_by_textbook;
  Trained trained = train(input, execution);
  const std::uint64_t features = count_features(trained.counts, input.schema);
  trained.counts.table.reset();
  Description description{.options = input.options,
                          .schema = input.schema,
                          .classes = std::move(trained.counts.classes),
                          .features = features,
                          .fit = std::move(trained.fit),
                          .scoring = std::move(trained.weights.scoring),
                          .inherited = std::move(trained.inherited)};
  return Model(std::make_shared<ModelParts>(assemble_file(std::move(description), input.learned,
                                                          input.unlabelled,
                                                          trained.weights.families, execution)));
}

}  // namespace bayesift
