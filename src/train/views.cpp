#include "train/views.hpp"

#include <array>

#include "model/priors.hpp"

namespace bayesift {
namespace {

/// The fit works on whole vectors of this many scores.
constexpr std::size_t kScoresPerVector = 8;
/// From a few rows, words tell far less than vectors do, so the mix expects this much of their
/// usual.
constexpr double kDefaultBesideVectors = 0.1;
/// Folding grams into words gives each word a weight for every class. This many are affordable.
constexpr std::size_t kMostFoldedWeights = 16'000'000;

/// Gives a word the weights of its grams, of those that are in the vocabulary.
ExtraWeights weights_of_grams(const Families& families, const PackedWeights& grams) {
  return [&](std::size_t word, double* sums) {
    std::array<std::uint32_t, kMostGramsOfWord + 1> values{};
    std::size_t size = 0;
    for (const std::uint32_t gram : families.grams_of(word)) {
      values[size] = grams.values[gram];
      size += families.all.back().multiplicity[gram];
    }
    grams.family.add({values.data(), size}, sums);
  };
}

std::vector<Correction> list_corrections(const TrainingSet& set) {
  std::vector<Correction> corrections;
  for (const StoredRow& row : set.kept->list.rows) {
    if (!row.is_correction()) continue;
    if (corrections.empty() || corrections.back().hash != row.hash)
      corrections.push_back({row.hash, {}});
    corrections.back().classes = set.classes_of_label[row.label];
  }
  return corrections;
}

}  // namespace

Views make_views(const TrainingSet& set, const Families& families, const SvmPlan& svms,
                 const KeptRows& unlabelled, const Execution& execution) {
  Views views;
  views.all.push_back(make_bayes_view(set, families));
  views.all.push_back(make_column_view(set));
  if (set.schema.vector.size != 0) views.all.push_back(make_vector_view(set, execution));
  // The views from here on learn from the kept rows alone, so no other rows can stand in for those.
  if (set.rows_are_counted) views.all.push_back(make_negation_view(set, families, execution));
  if (svms.rows != 0) views.all.push_back(make_word_svm_view(set, families, svms, execution));
  if (svms.has_phrases) views.all.push_back(make_phrase_svm_view(set, families, svms, execution));
  const bool has_unlabelled = unlabelled.list.size() != 0 && set.held_out != 0;
  if (has_unlabelled)
    views.all.push_back(make_unlabelled_view(set, families, unlabelled, execution));

  for (const std::unique_ptr<View>& view : views.all) {
    const std::vector<View::Score> own = view->scores();
    views.places.push_back({views.scores.size(), views.scores.size() + own.size()});
    views.scores.insert(views.scores.end(), own.begin(), own.end());
  }
  if (set.schema.vector.size != 0) {
    for (View::Score& score : std::span(views.scores).first(views.places[0].end))
      score.default_coefficient *= kDefaultBesideVectors;
  }
  if (has_unlabelled) views.unlabelled = views.places.back();
  while (views.scores.size() % kScoresPerVector != 0) views.scores.emplace_back();
  return views;
}

Weights fold_views(const Views& views, const Coefficients& mix, const TrainingSet& set,
                   Families& families, const Execution& execution) {
  WeightSums sums{{}, log_priors(set.prior_classes, set.options), {}};
  for (const Family& family : families.all)
    sums.families.emplace_back(family.counts, set.classes());
  for (std::size_t c = 0; c < set.classes(); ++c) sums.intercepts[c] += mix.intercepts[c];
  for (std::size_t view = 0; view < views.all.size(); ++view) {
    const Shard place = views.places[view];
    views.all[view]->add_weights(std::span(mix.views).subspan(place.begin, place.size()), sums,
                                 execution);
  }

  const bool folds_grams = families.all[0].vocabulary * set.classes() <= kMostFoldedWeights;
  std::vector<PackedWeights> packed(families.all.size());
  std::vector<ExtraWeights>& extras_of_words = sums.families[0].extras;
  if (folds_grams) {
    extras_of_words.insert(extras_of_words.begin(), weights_of_grams(families, packed.back()));
  }
  // Grams are packed first, as words need them.
  for (; !sums.families.empty(); sums.families.pop_back()) {
    packed[sums.families.size() - 1] = pack_weights(sums.families.back(), execution);
  }
  Weights weights{{std::move(sums.intercepts),
                   {},
                   std::move(sums.column_weights),
                   folds_grams ? Grams::folded : Grams::apart,
                   list_corrections(set),
                   std::move(sums.vector_weights)},
                  attach_indexes(std::move(families), std::move(packed), execution)};
  weights.scoring.has_side = !sums.side.is_empty();
  if (weights.scoring.has_side) {
    weights.families.push_back(std::move(sums.side).pack(set.classes(), execution));
  }
  return weights;
}

}  // namespace bayesift
