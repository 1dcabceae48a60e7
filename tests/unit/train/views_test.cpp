#include <gtest/gtest.h>

#include "corpus.hpp"
#include "instruction_sets.hpp"
#include "model/model_parts.hpp"
#include "train/bayes_terms.hpp"
#include "train/held_out.hpp"
#include "train/mix.hpp"
#include "train/row_counter.hpp"

namespace bayesift {
namespace {

/// By class, then view.
using ViewTable = std::vector<std::vector<double>>;

/// The engine's counts of a corpus, and the views that it works out from them: all but the SVMs.
class Engine {
 public:
  Engine(const Corpus& corpus, Options options, Schema schema)
      : options_(std::move(options)),
        schema_(std::move(schema)),
        set_(make_training_set(learn(corpus), options_, schema_, execution_)),
        families_(list_families(*set_.counts.table, set_.extent(false), options_, execution_)),
        views_(make_views(set_, families_, {}, KeptRows(), execution_)) {}

  const TrainingSet& set() const { return set_; }
  const Families& families() const { return families_; }

  ViewTable leave_out(std::size_t group) const { return leave_out(set_, group); }

  /// Expects a shortlist to leave the scores of its classes as they are.
  void expect_shortlist_agrees(std::size_t group) const {
    const ViewTable all = leave_out(group);
    HeldOutScorer scorer(set_, families_, views_);
    scorer.hold_out(set_.groups[group]);
    const std::array<std::uint32_t, 1> sampled = {7};
    const std::span<const float> scores = scorer.score(set_.groups[group][0], sampled);
    EXPECT_LT(scorer.shortlist().size(), all.size() / 4);
    EXPECT_EQ(std::ranges::count(scorer.shortlist(), 7), 1);
    for (const std::uint32_t c : scorer.shortlist()) {
      for (std::size_t score = 0; score < 4 * kScoresPerFamily; ++score) {
        const double expected = all[c][score];
        ASSERT_NEAR(scores[c * all[c].size() + score], expected, 2e-3 * (1 + std::abs(expected)));
      }
    }
  }

  /// The scores of a row that need not be among those counted.
  ViewTable score_as_other(const TestRow& row) const {
    return leave_out(with_other_rows(set_, learn({row}).kept, execution_), 0);
  }

  /// A row of next to no weight takes nothing out of the counts.
  ViewTable score(TestRow row) const {
    row.label = set_.counts.classes.begin()->second.label();
    row.weight = 1e-20;
    return score_as_other(row);
  }

  /// Fits the mix, and folds the views into a model. That uses the engine up.
  Model fold() && {
    const Fit fit = fit_mix(set_, families_, views_, execution_);
    const Weights weights = fold_views(
        views_, coefficients_of(fit.mix, views_, set_.counts.classes), set_, families_, execution_);
    const Description description{.options = options_,
                                  .schema = schema_,
                                  .classes = set_.counts.classes,
                                  .fit = fit,
                                  .scoring = weights.scoring};
    return Model(std::make_shared<ModelParts>(
        assemble_file(description, *set_.counts.table, weights.families)));
  }

 private:
  LearnedRows learn(const Corpus& corpus) const {
    RowCounter counter(options_, schema_, execution_, kKeepAll);
    counter.add(Lent(corpus));
    return counter.learned();
  }

  ViewTable leave_out(const TrainingSet& set, std::size_t group) const {
    HeldOutScorer scorer(set, families_, views_);
    const auto rows = group < set.groups.size() ? set.groups[group] : std::span(set.groups.rows);
    scorer.hold_out(rows);
    const std::size_t width = views_.scores.size();
    ViewTable table;
    for (auto rest = scorer.score(rows[0]); !rest.empty(); rest = rest.subspan(width)) {
      table.emplace_back(rest.begin(), rest.begin() + width);
    }
    return table;
  }

  Execution execution_;
  Options options_;
  Schema schema_;
  TrainingSet set_;
  Families families_;
  Views views_;
};

/// The views of docs/method.md, in doubles.
class PlainViews {
 public:
  PlainViews(const Corpus& corpus, const Options& options) : alpha_(options.alpha) {
    for (const TestRow& row : corpus) {
      std::set<std::string> labels = labels_of(row);
      if (options.multi_label) labels.insert(kEveryRow);
      rows_.add(labels, row.weight);
      for (std::size_t family = 0; family < kFamilies && row.weight != 0; ++family) {
        for (const auto& [feature, times] : features_of(row.text, family)) {
          counts_[family][feature].add(labels, times * row.weight);
          totals_[family].add(labels, times * row.weight);
        }
      }
    }
  }

  ViewTable score(const std::string& text) {
    const double scale = 1 / std::sqrt(phrases_of(text, 1).size() + 1);
    ViewTable table(rows_.by_label.size(), std::vector<double>(kFamilies * kScoresPerFamily));
    for (std::size_t family = 0; family < kFamilies; ++family) {
      for (const auto& [feature, times] : features_of(text, family)) {
        if (!counts_[family].contains(feature)) continue;
        Count& count = counts_[family][feature];
        auto scores = table.begin();
        for (const auto& [label, weight] : rows_.by_label) {
          for (std::size_t view = 0; view < kScoresPerFamily; ++view) {
            (*scores)[family * kScoresPerFamily + view] +=
                scale * times * factor(kBayesScores[view].factor, count) *
                term(kBayesScores[view].likelihood, family, count, label);
          }
          ++scores;
        }
      }
    }
    return table;
  }

 private:
  static constexpr std::size_t kFamilies = 4;
  static constexpr const char* kEveryRow = "~";

  struct Count {
    void add(const std::set<std::string>& labels, double amount) {
      all += amount;
      for (const std::string& label : labels) by_label[label] += amount;
    }
    double all = 0;
    std::map<std::string, double> by_label;
  };

  static std::map<std::string, int> features_of(const std::string& text, std::size_t family) {
    std::map<std::string, int> features;
    for (const auto& [phrase, times] : phrases_of(text, family == 3 ? 1 : family + 1)) {
      if (family != 3) features[phrase] = 1;
      if (family == 3) add_grams("<" + phrase + ">", features);
    }
    return features;
  }

  static void add_grams(const std::string& word, std::map<std::string, int>& grams) {
    std::vector<std::size_t> starts;
    for (std::size_t byte = 0; byte <= word.size(); ++byte) {
      if ((word[byte] & 0xC0) != 0x80) starts.push_back(byte);
    }
    for (std::size_t i = 0; i + 4 < starts.size(); ++i) {
      ++grams[word.substr(starts[i], starts[i + 4] - starts[i])];
    }
  }

  double term(Likelihood likelihood, std::size_t family, Count& count, const std::string& label) {
    const auto log_share = [&](double part, double whole, double alpha) {
      return std::log((part + alpha) / (whole + alpha * counts_[family].size()));
    };
    Count& total = totals_[family];
    const double own = count.by_label[label];
    const double own_total = total.by_label[label];
    if (likelihood == Likelihood::light) return log_share(own, own_total, 0.03 * alpha_);
    if (likelihood == Likelihood::smoothed) return log_share(own, own_total, alpha_);
    if (label == kEveryRow) return -log_share(count.all, total.all, alpha_);
    return -log_share(count.all - own, total.all - own_total, alpha_);
  }

  double factor(Factor which, Count& count) const {
    if (which == kPlain) return 1;
    if (which == kRarity)
      return std::log(std::max((rows_.all + alpha_) / (count.all + alpha_), 1.0));
    double squares = 0;
    for (const auto& [label, weight] : rows_.by_label) {
      squares += std::pow(count.by_label[label] - count.all * weight / rows_.all, 2);
    }
    return 8 * squares / std::pow(count.all + 3, 2);
  }

  double alpha_;
  Count rows_;
  std::array<std::map<std::string, Count>, kFamilies> counts_;
  std::array<Count, kFamilies> totals_;
};

/// Compares the first `views`. What is the same for all classes does not matter.
void expect_same_views(const ViewTable& got, const ViewTable& wanted, std::size_t views) {
  ASSERT_EQ(got.size(), wanted.size());
  for (std::size_t c = 1; c < got.size(); ++c) {
    for (std::size_t view = 0; view < views; ++view) {
      ASSERT_NEAR(got[c][view] - got[0][view], wanted[c][view] - wanted[0][view], 2e-3)
          << "class " << c << ", view " << view;
    }
  }
}

/// A corpus in which no row resembles another, as each ends with words of its own.
Corpus distinct_rows(const CorpusShape& shape) {
  Corpus corpus = make_corpus(shape);
  for (std::size_t row = 0; row < corpus.size(); ++row) {
    std::string& text = corpus[row].text;
    for (std::size_t left = 2 + text.size() / 8; left > 0; --left) {
      text += (text.empty() ? "r" : " r") + std::to_string(row);
    }
  }
  return corpus;
}

/// A corpus whose first rows come again, half of them with another label.
Corpus with_copies(const CorpusShape& shape) {
  Corpus corpus = distinct_rows(shape);
  for (std::size_t row = 0; row < 20; ++row) {
    corpus.push_back(corpus[row]);
    if (row % 2 == 0) corpus.back().label = label_of(0);
  }
  return corpus;
}

/// Every third row gets the first words of the row before it, negated.
Corpus with_negation(Corpus corpus) {
  for (std::size_t row = 1; row < corpus.size(); row += 3) {
    const std::vector<std::string> words = pieces_of(corpus[row - 1].text, " ");
    if (corpus[row].label == corpus[row - 1].label || words.size() < 3) continue;
    corpus[row].text = "not " + words[0] + " " + words[2] + " , " + corpus[row].text;
    if (corpus[row].text.back() == ' ') corpus[row].text.pop_back();
  }
  return corpus;
}

/// Retrains without each of the first `groups`, and compares the first `views`.
void expect_retraining_agrees(const Corpus& corpus, const Options& options, const Schema& schema,
                              std::size_t groups, std::size_t views = 0) {
  const Engine engine(corpus, options, schema);
  const TrainingSet& set = engine.set();
  if (views == 0) views = 4 * kScoresPerFamily + schema.numeric.size() + schema.category.size();
  for (std::size_t group = 0; group < groups; ++group) {
    std::string text;
    for (const std::uint32_t word : set.tokens_of(set.groups[group][0])) {
      (text += text.empty() ? "" : " ") += set.kept->words.spelling(word);
    }
    SCOPED_TRACE(text);
    const auto row = std::ranges::find(corpus, text, &TestRow::text);
    ASSERT_NE(row, corpus.end());
    Corpus rest = corpus;
    std::erase_if(rest, [&](const TestRow& other) { return other.text == text; });
    expect_same_views(engine.leave_out(group), Engine(rest, options, schema).score(*row), views);
  }
}

TEST(Views, FollowTheirFormulasOnEachInstructionSet) {
  const CorpusShape shapes[] = {
      {.classes = 2}, {.classes = 9, .weighted = true}, {.multi_label = true}};
  for (const CorpusShape& shape : shapes) {
    const Corpus corpus = distinct_rows(shape);
    const Options options{.alpha = shape.weighted ? 0.5 : 1, .multi_label = shape.multi_label};
    const Engine engine(corpus, options, {});
    PlainViews plain(corpus, options);
    for (const TestRow& row : make_corpus({.rows = 12, .seed = 2})) {
      SCOPED_TRACE(row.text);
      const ViewTable wanted = plain.score(row.text);
      on_each_instruction_set(
          [&] { expect_same_views(engine.score(row), wanted, 4 * kScoresPerFamily); });
    }
  }
}

TEST(LeaveOneOut, IsRetrainingWithoutTheRowAndItsCopies) {
  const CorpusShape shapes[] = {{.rows = 60, .classes = 2},
                                {.rows = 60, .classes = 5, .weighted = true},
                                {.rows = 60, .columns = true},
                                {.rows = 60, .multi_label = true, .columns = true}};
  for (const CorpusShape& shape : shapes) {
    expect_retraining_agrees(with_copies(shape), {.multi_label = shape.multi_label}, shape.schema(),
                             30);
  }
}

TEST(LeaveOneOut, IsRetrainingForNegatedWordsToo) {
  expect_retraining_agrees(with_negation(distinct_rows({.rows = 90, .words = 20})), {}, {}, 60,
                           4 * kScoresPerFamily + 2);
}

TEST(LeaveOneOut, DropsTheWordsAndPhrasesThatFallBelowMinCount) {
  expect_retraining_agrees(with_copies({.rows = 100}), {.min_count = 2}, {}, 30,
                           3 * kScoresPerFamily);
}

TEST(LeaveOneOut, DropsThePhrasesThatALargeModelWouldSkip) {
  Corpus corpus = with_copies({.rows = 100});
  std::mt19937 random(1);
  std::string filler;
  for (int word = 0; word < 300'000; ++word) (filler += std::to_string(random() % 3000)) += ' ';
  filler.pop_back();
  corpus.push_back({label_of(0), filler});
  ASSERT_GT(Engine(corpus, {}, {}).families().all[1].floor, 1);
  expect_retraining_agrees(corpus, {}, {}, 3);
}

TEST(LeaveOneOut, ScoresARowThatWasNeverCountedAsItIs) {
  const Engine engine(make_corpus({}), {}, {});
  const TestRow row{label_of(0), "a ba unheard"};
  expect_same_views(engine.score_as_other(row), engine.score(row), 4 * kScoresPerFamily);
}

TEST(LeaveOneOut, GivesTheClassesOfAShortlistTheScoresThatTheyHaveAmongAll) {
  const Engine engine(make_corpus({.rows = 1500, .classes = 300}), {}, {});
  on_each_instruction_set([&] {
    for (std::size_t group = 0; group < 10; ++group) engine.expect_shortlist_agrees(group);
  });
}

/// The log-probabilities that the mix of `model` gives to the views of `row`.
std::vector<double> mixed_logs(const Model& model, const Engine& engine, const TestRow& row) {
  const Description& description = model.parts().description;
  const std::vector<double>& mix = description.fit.mix.views;
  std::vector<double> scores = description.scoring.bias;
  const ViewTable views = engine.score(row);
  for (std::size_t c = 0; c < scores.size(); ++c) {
    scores[c] += std::inner_product(mix.begin(), mix.end(), views[c].begin(), 0.0);
  }
  double sum = 0;
  for (const double score : scores) sum += std::exp(score);
  std::vector<double> logs;
  for (const double score : std::span(scores).first(model.classes().size())) {
    logs.push_back(description.options.multi_label ? -std::log1p(std::exp(scores.back() - score))
                                                   : score - std::log(sum));
  }
  return logs;
}

void expect_folding_agrees(const CorpusShape& shape, const Options& options, Grams grams) {
  SCOPED_TRACE(trace_of(options));
  const Corpus corpus = with_negation(make_corpus(shape));
  const Model model = Engine(corpus, options, shape.schema()).fold();
  ASSERT_EQ(model.parts().description.scoring.grams, grams);
  Engine engine(corpus, options, shape.schema());
  for (const TestRow& row :
       with_negation(make_corpus({.rows = 8, .columns = shape.columns, .seed = 2}))) {
    const std::vector<double> wanted = mixed_logs(model, engine, row);
    const std::vector<double> got = logs_of(model, {&row, 1});
    for (std::size_t c = 0; c < got.size(); ++c) ASSERT_NEAR(got[c], wanted[c], 1e-3) << row.text;
  }
}

TEST(FoldedWeights, GiveTheScoreOfTheMixedViews) {
  on_each_instruction_set([] {
    expect_folding_agrees({.classes = 2}, {}, Grams::folded);
    expect_folding_agrees({.classes = 19, .weighted = true, .columns = true}, {.min_count = 2},
                          Grams::folded);
    expect_folding_agrees({.multi_label = true}, {.multi_label = true}, Grams::folded);
  });
}

TEST(FoldedWeights, LeaveGramsApartWithManyClasses) {
  expect_folding_agrees({.rows = 4000, .classes = 2000}, {}, Grams::apart);
}

}  // namespace
}  // namespace bayesift
