#include <gtest/gtest.h>

#include "corpus.hpp"
#include "model/model_parts.hpp"
#include "model/scorer.hpp"
#include "train/row_counter.hpp"
#include "train/views.hpp"

namespace bayesift {
namespace {

/// The stages up to the training set, on a corpus that has no columns.
struct Stages {
  Stages(const Corpus& corpus, Kind kind) : options{.kind = kind}, set(make_set(corpus)) {}

  TrainingSet make_set(const Corpus& corpus) const {
    RowCounter counter(options, schema, execution, kKeepAll);
    counter.add(Lent(corpus));
    return make_training_set(counter.learned(), options, schema, execution);
  }

  std::string text_of(std::size_t row) const {
    std::string text;
    for (const std::uint32_t word : set.tokens_of(set.groups.rows[row])) {
      (text += set.kept->words.spelling(word)) += ' ';
    }
    return text;
  }

  /// A model that has the one score of `view`, on top of its bias.
  ModelParts model_of(const Views& views, std::size_t view, Families& families) const {
    Coefficients mix{std::vector<double>(views.scores.size()), std::vector<double>(set.classes())};
    mix.views[views.places[view].begin] = 1;
    Weights weights = fold_views(views, mix, set, families, execution);
    const Description description{.options = options,
                                  .schema = schema,
                                  .classes = set.counts.classes,
                                  .scoring = weights.scoring};
    return ModelParts(assemble_file(description, *set.counts.table, weights.families));
  }

  Execution execution;
  Options options;
  Schema schema;
  TrainingSet set;
};

// With no weight on the rows of a fold, the SVM of all rows is the one that holds that fold out.
TEST(SvmViews, FoldIntoWeightsThatGiveTheHeldOutScores) {
  for (const std::size_t from_last : {1, 2}) {
    Stages stages(make_corpus({.classes = 2}), Kind::automatic);
    TrainingSet& set = stages.set;
    const SvmPlan plan = plan_svms(set, set.held_out);
    ASSERT_TRUE(plan.has_grams && plan.has_phrases);
    const Shard fold = plan.problems[1].held_out;
    for (std::size_t row = fold.begin; row < fold.end; ++row) set.groups.rows[row].weight = 0;
    Families families = list_families(*set.counts.table, set.extent(true), set.options, {});
    const Views views = make_views(set, families, plan, KeptRows(), {});
    const std::size_t view = views.all.size() - from_last;
    const ModelParts model = stages.model_of(views, view, families);

    const double priors = std::log(set.class_weights[1] / set.class_weights[0]);
    Scorer scorer(model);
    for (std::size_t row = fold.begin; row < fold.end; ++row) {
      std::array<float, 2> held_out{};
      views.all[view]->make_scorer()({row, {}, {}, {}, {}, {}, {}}, {held_out.data(), 1});
      const std::string text = stages.text_of(row);
      const std::string_view one = text;
      const std::span<const double> scores = scorer.score({.texts = {&one, 1}});
      EXPECT_NEAR(scores[1] - scores[0] - priors, held_out[1] - held_out[0], 1e-3) << text;
    }
  }
}

TEST(SvmPlans, TakeFewerFeaturesAndThenFewerRowsToKeepTheBudget) {
  const auto plan_of = [](std::size_t rows, std::size_t classes, Kind kind) {
    const Stages stages(make_corpus({.rows = rows, .classes = classes, .words = 5000}), kind);
    const SvmPlan plan = plan_svms(stages.set, stages.set.held_out);
    return std::pair(static_cast<double>(plan.rows) / stages.set.groups.rows.size(),
                     plan.has_phrases);
  };
  EXPECT_EQ(plan_of(1000, 10, Kind::automatic), std::pair(1.0, true));
  EXPECT_EQ(plan_of(8000, 500, Kind::automatic), std::pair(1.0, false));
  const auto [share, has_phrases] = plan_of(16000, 1000, Kind::automatic);
  EXPECT_TRUE(share > 0 && share < 1 && !has_phrases) << share;
  EXPECT_EQ(plan_of(16000, 1000, Kind::nbsvm), std::pair(1.0, true));
}

}  // namespace
}  // namespace bayesift
