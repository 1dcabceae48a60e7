#include "train/self_tuning.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "model/priors.hpp"
#include "train/mix.hpp"
#include "train/svm.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kFeaturesPerShard = 8192;
/// Folding grams into words gives each word a weight for every class. This many are affordable.
constexpr std::size_t kMostFoldedWeights = 16'000'000;

/// Replaces the counts of `family` by differences, and returns the bases, for its share of `mix`.
Bases mix_family(Family& family, std::span<const double> mix, const ViewContext& context,
                 const Execution& execution) {
  family.rows.factors.resize(family.rows.size());
  ViewValues shares{};
  std::ranges::copy(mix, shares.begin());
  const std::vector<Shard> shards = cut_shards(family.rows.size(), kFeaturesPerShard);
  parallel_for(execution, "weighing", shards.size(), [&](std::size_t task, unsigned) {
    mix_views(family.rows, shards[task], context, shares);
  });

  const std::vector<double>& totals = family.class_totals;
  const double all_total = sum_of_classes(totals, context.all_rows_class < totals.size());
  Bases bases = zero_bases(totals.size());
  for (std::uint32_t c = 0; c < totals.size(); ++c) {
    const auto terms = context.bases(c, totals[c], all_total, family.vocabulary);
    for (std::size_t view = 0; view < kViews; ++view) {
      bases[kViewList[view].factor][c] += shares[view] * terms[view];
    }
  }
  return bases;
}

/// Adds the weights of a word's grams, of those that are in the vocabulary, to `sums`.
void add_grams(const Families& families, const PackedWeights& grams, std::size_t word,
               double* sums) {
  std::array<std::uint32_t, kMostGramsOfWord + 1> values{};
  std::size_t size = 0;
  for (const std::uint32_t gram : families.grams_of(word)) {
    values[size] = grams.values[gram];
    size += families.all.back().sharers[gram];
  }
  grams.family.add({values.data(), size}, sums);
}

/// Folds the views, and the SVM if there is one, into one weight for each feature and class.
std::vector<FamilyWeights> fold(Families families, const Svm& svm, const Description& description,
                                const Execution& execution) {
  const std::span<const double> mix = description.mix.views;
  const double svm_share = svm.families() == 0 ? 0 : mix[ViewLayout(description).svm];
  const ViewContext context(description);
  std::vector<PackedWeights> packed(families.all.size());
  // Grams come first, as words need them.
  for (std::size_t index = packed.size(); index-- > 0;) {
    const bool has_grams = index == 0 && description.scoring.grams == Grams::folded;
    const bool has_svm = index < svm.families();
    const ExtraWeights extra = [&](std::size_t feature, double* sums) {
      if (has_grams) add_grams(families, packed.back(), feature, sums);
      if (!has_svm) return;
      for (const auto [c, weight] : svm.weights_of(index, feature)) sums[c] += svm_share * weight;
    };
    Family& family = families.all[index];
    Bases bases = mix_family(family, mix.subspan(index * kViews, kViews), context, execution);
    packed[index] = pack_weights(family.rows, std::move(bases),
                                 has_grams || has_svm ? extra : nullptr, execution);
  }
  return attach_indexes(std::move(families), std::move(packed), execution);
}

Scoring scoring_of(const Description& description, const Svm& svm, std::size_t words) {
  const ViewLayout layout(description);
  const Coefficients mix = coefficients_of(description.mix, description.classes);
  Scoring scoring{
      log_priors(description.classes, description.options),
      {},
      {mix.views.begin() + layout.first_column, mix.views.begin() + layout.svm},
      words * description.classes.size() <= kMostFoldedWeights ? Grams::folded : Grams::apart};
  for (std::size_t c = 0; c < scoring.bias.size(); ++c) scoring.bias[c] += mix.corrections[c];
  for (std::size_t c = 0; c < svm.intercepts.size(); ++c) {
    scoring.bias[c] += mix.views[layout.svm] * svm.intercepts[c];
  }
  return scoring;
}

}  // namespace

std::vector<FamilyWeights> weigh_by_tuning(Families families, std::span<const SampledRow> sample,
                                           bool rows_are_counted, Description& description,
                                           const Execution& execution) {
  const std::vector<TuningRow> rows = place_rows(sample, description.classes, description.options);
  const auto tuning = std::span(rows).first(rows_to_tune_on(rows, description));
  Svm svm;
  if (is_worth_fitting(tuning, description)) {
    // Where every class has one row, none can be held out.
    if (description.options.kind == Kind::nbsvm && rows.size() > description.classes.size()) {
      svm = train_svm(rows, tuning.size(), families, description, execution);
    }
    std::vector<Choices> chunks = list_choices(
        tuning, {families, description, rows_are_counted, svm.held_out_scores}, execution);
    fit_mix(chunks, tuning.size(), families, description, execution);
  }
  require_well_formed(description.mix.views.size() == ViewLayout(description).width);
  description.scoring = scoring_of(description, svm, families.all[0].vocabulary);
  return fold(std::move(families), svm, description, execution);
}

}  // namespace bayesift
