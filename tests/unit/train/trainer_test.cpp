#include <gmock/gmock.h>

#include "bayesift/audit.hpp"
#include "corpus.hpp"
#include "text/word_key.hpp"

namespace bayesift {
namespace {

using testing::ElementsAre;

double probability_of(const Model& model, std::string_view text, std::size_t class_index) {
  return std::exp(logs_of(model, Corpus{{"", std::string(text)}})[class_index]);
}

double mean_confidence(const Model& model, const Corpus& corpus) {
  const Predictions predictions = model.predict(Lent(corpus));
  double sum = 0;
  for (std::size_t row = 0; row < corpus.size(); ++row) {
    sum += predictions[row].ranked[0].probability;
  }
  return sum / static_cast<double>(corpus.size());
}

Corpus repeated(const Corpus& corpus, int times) {
  Corpus all;
  for (int time = 0; time < times; ++time) all.insert(all.end(), corpus.begin(), corpus.end());
  return all;
}

class SelfTuning : public testing::TestWithParam<Kind> {
 protected:
  static Model fit(const Corpus& corpus) { return train(Lent(corpus), {.kind = GetParam()}); }
};

INSTANTIATE_TEST_SUITE_P(Kinds, SelfTuning, testing::Values(Kind::automatic, Kind::nbsvm),
                         [](const auto& kind) { return std::string(name_of(kind.param)); });

TEST_P(SelfTuning, TwoRowsGiveTheTextbooksAnswer) {
  const Model model = fit({{"a", "red apple"}, {"b", "blue sky"}});
  EXPECT_NEAR(probability_of(model, "red green", 0), 2.0 / 3, 1e-6);
  EXPECT_NEAR(probability_of(model, "", 0), 0.5, 1e-6);
  EXPECT_FALSE(model.estimate());
}

TEST_P(SelfTuning, AFewRowsAreNeverLearnedBackward) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Corpus corpus = make_corpus({.rows = 3 + seed / 2, .signal = seed % 2 * 0.4, .seed = seed});
    for (TestRow& row : corpus) {
      for (const char* own : {" x", " y", " z"})
        row.text += own + std::to_string(&row - &corpus[0]);
    }
    EXPECT_GE(accuracy_of(fit(corpus), corpus), 0.75) << "seed " << seed;
  }
}

TEST_P(SelfTuning, AClassOfOneRowCanWin) {
  Corpus corpus = make_corpus({.classes = 2});
  corpus.push_back({"lone", "quick zebras vex my jumpy hound"});
  EXPECT_EQ(guess_of(fit(corpus), "quick zebras vex my jumpy hound").class_index, 2);
}

TEST_P(SelfTuning, AClassAThousandTimesSmallerIsFoundButNotImagined) {
  Corpus corpus = make_corpus({.rows = 5000, .classes = 1});
  for (std::size_t row = 0; row < 5; ++row) {
    corpus.push_back({"fraud", corpus[row].text + " wire funds urgently"});
  }
  const Model model = fit(corpus);
  EXPECT_EQ(guess_of(model, "ba ko wire funds urgently").class_index, 1);
  EXPECT_LT(probability_of(model, "", 1), 0.01);
  EXPECT_EQ(accuracy_of(model, make_corpus({.rows = 1000, .classes = 1, .seed = 2})), 1);
}

TEST_P(SelfTuning, ProbabilitiesAndTheEstimateHoldOnFreshRows) {
  for (const std::size_t classes : {2, 5, 40}) {
    SCOPED_TRACE(classes);
    const Model model = fit(make_corpus({.rows = 1500, .classes = classes, .signal = 0.2}));
    const Corpus fresh = make_corpus({.rows = 3000, .classes = classes, .signal = 0.2, .seed = 2});
    const double accuracy = accuracy_of(model, fresh);
    EXPECT_GT(accuracy, 1.0 / static_cast<double>(classes) + 0.1);
    EXPECT_NEAR(mean_confidence(model, fresh), accuracy, 0.06);
    EXPECT_NEAR(model.estimate().value_or(Estimate{}).accuracy, accuracy, 0.04);
  }
}

TEST_P(SelfTuning, LabelsThatArePureNoiseGiveNoConfidence) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    const CorpusShape shape{
        .rows = 600, .classes = 2, .longest_text = 60, .signal = 0, .seed = seed};
    const Model model = fit(make_corpus(shape));
    EXPECT_LT(mean_confidence(model, make_corpus({.longest_text = 60, .signal = 0, .seed = 99})),
              0.6);
    EXPECT_NEAR(model.estimate().value_or(Estimate{}).accuracy, 0.5, 0.08);
  }
}

TEST_P(SelfTuning, RepeatedRowsDoNotVouchForEachOther) {
  const Corpus fresh = make_corpus({.rows = 2000, .classes = 2, .signal = 0.15, .seed = 2});
  Corpus corpus = repeated(make_corpus({.rows = 600, .classes = 2, .signal = 0.15}), 4);
  for (std::size_t row = 0; row < 600; ++row) corpus[row].label[0] = 'C';
  const Model model = fit(corpus);
  const double accuracy = accuracy_of(model, fresh);
  EXPECT_NEAR(mean_confidence(model, fresh), accuracy, 0.05);
  EXPECT_NEAR(model.estimate().value_or(Estimate{}).accuracy, accuracy, 0.05);
}

TEST_P(SelfTuning, EmptyTextsCountTowardThePriors) {
  Corpus corpus = repeated({{"a", ""}, {"a", " "}, {"a", ""}, {"b", ""}}, 25);
  EXPECT_THROW(fit(corpus), DataError);
  corpus.push_back({"b", "blue"});
  EXPECT_NEAR(probability_of(fit(corpus), "", 0), 0.75, 0.05);
}

TEST_P(SelfTuning, AThousandClassesAreToldApart) {
  Corpus corpus;
  for (std::size_t row = 0; row < 2000; ++row) {
    corpus.push_back({label_of(row / 2), "the w" + std::to_string(row / 2) + " " + word_of(row)});
  }
  const Model model = fit(corpus);
  for (TestRow& row : corpus) row.text.erase(row.text.rfind(' '));
  EXPECT_EQ(accuracy_of(model, corpus), 1);
}

TEST_P(SelfTuning, TheScaleOfTheWeightsDoesNotUpsetIt) {
  const Corpus fresh = make_corpus({.rows = 1000, .seed = 2});
  Corpus corpus = make_corpus({.rows = 600});
  const double plain = accuracy_of(fit(corpus), fresh);
  for (const double weight : {1e-6, 0.3, 1e4}) {
    for (TestRow& row : corpus) row.weight = weight;
    const Model model = fit(corpus);
    EXPECT_NEAR(accuracy_of(model, fresh), plain, 0.01) << weight;
    EXPECT_NEAR(mean_confidence(model, fresh), plain, 0.06) << weight;
  }
}

TEST_P(SelfTuning, GivenPriorsShiftTheOddsAndNothingElse) {
  const Corpus corpus = make_corpus({.classes = 2});
  const auto odds = [&](const char* priors) {
    const Model model = train(Lent(corpus), {.kind = GetParam(), .priors = priors});
    const std::vector<double> logs = logs_of(model, std::span(corpus).first(1));
    return logs[0] - logs[1];
  };
  EXPECT_NEAR(odds("c100000=9,c100001=1") - odds("uniform"), std::log(9), 1e-9);
}

TEST(Audit, PutsFlippedLabelsFirst) {
  Corpus corpus = make_corpus({.rows = 900, .longest_text = 40, .signal = 0.7});
  std::erase_if(corpus, [](const TestRow& row) { return row.text.size() < 60; });
  const Corpus truth = corpus;
  for (std::size_t row = 0; row < 20; ++row) {
    corpus[row].label = label_of(corpus[row].label == label_of(0) ? 1 : 0);
  }
  const Audit found = audit(Lent(corpus));
  ASSERT_GE(found.suspects.size(), 20);
  for (const Suspect& suspect : std::span(found.suspects).first(15)) {
    EXPECT_LT(suspect.row, 20);
    EXPECT_EQ(suspect.suggested, truth[suspect.row].label);
    EXPECT_THAT(suspect.confidence, testing::AllOf(testing::Gt(0.5), testing::Le(1)));
  }
}

TEST(Audit, FindsTheRightOneOfHundredsOfClasses) {
  constexpr std::size_t kClasses = 400;
  Corpus corpus = make_corpus({.rows = 6 * kClasses, .longest_text = 8});
  for (std::size_t row = 0; row < corpus.size(); ++row) {
    corpus[row].text += " " + std::to_string(word_key(label_of(row % kClasses)));
    corpus[row].label = label_of((row + (row < 10 ? 100 : 0)) % kClasses);
  }
  const Audit found = audit(Lent(corpus));
  ASSERT_GE(found.suspects.size(), 10);
  for (const Suspect& suspect : std::span(found.suspects).first(10)) {
    EXPECT_LT(suspect.row, 10);
    EXPECT_EQ(suspect.suggested, label_of(suspect.row));
  }
}

TEST(Audit, GroupsEqualRowsWithDifferentLabels) {
  const Corpus corpus = {{"a", "same text"}, {"a", "other"}, {"b", "Same  TEXT"},
                         {"A ", "other"},    {"b", "lone"},  {"a", "same text"}};
  EXPECT_THAT(audit(Lent(corpus)).conflicts, ElementsAre(ElementsAre(0, 2, 5)));
}

TEST(Audit, CopesWithNextToNothing) {
  EXPECT_THROW(audit({}), DataError);
  EXPECT_THAT(audit(Lent(Corpus{{"a", "red"}, {"a", "blue"}})).suspects, testing::IsEmpty());
  EXPECT_THAT(audit(Lent(Corpus{{"a", ""}, {"b", ""}})).conflicts, ElementsAre(ElementsAre(0, 1)));
  EXPECT_THROW(audit(Lent(Corpus{{"a", "red"}}), {.kind = Kind::nbsvm}), UsageError);
}

}  // namespace
}  // namespace bayesift
