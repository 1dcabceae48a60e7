#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "bayesift/compact.hpp"
#include "bayesift/update_file.hpp"
#include "corpus.hpp"
#include "temporary_folder.hpp"

namespace bayesift {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Calls `check(model, rows)` with a model of each kind, for two classes and for more.
template <class Check>
void for_each_model(Check check) {
  for (const std::size_t classes : {2, 14}) {
    for (const Options& options : every_kind()) {
      SCOPED_TRACE(trace_of(options) + ", classes " + std::to_string(classes));
      const CorpusShape shape{
          .rows = 400, .classes = classes, .multi_label = options.multi_label, .columns = true};
      const Corpus corpus = make_corpus(shape);
      check(train(Lent(std::span(corpus).first(300)), options, shape.schema()),
            Corpus(corpus.begin() + 300, corpus.end()));
    }
  }
}

void expect_explained(const Model& model, const TestRow& row) {
  const Explanation explanation = model.explain(Lent({&row, 1}));
  const std::vector<double> logs = logs_of(model, {&row, 1});
  EXPECT_EQ(explanation.prediction.class_index, std::ranges::max_element(logs) - logs.begin());
  EXPECT_NE(explanation.against.has_value(), model.options().multi_label);
  const double own = logs[explanation.prediction.class_index];
  const double rival =
      explanation.against ? logs[*explanation.against] : std::log(-std::expm1(own));
  double sum = explanation.bias;
  for (const Evidence& evidence : explanation.evidence) {
    sum += evidence.weight;
    if (evidence.end == 0) continue;
    EXPECT_EQ(row.text.substr(evidence.begin, evidence.end - evidence.begin), evidence.feature);
  }
  EXPECT_NEAR(sum, own - rival, 1e-6) << row.text;

  std::vector<std::string> reasons;
  for (const Evidence& evidence : explanation.evidence) {
    if (evidence.weight > 0 && reasons.size() < 3 &&
        std::ranges::count(reasons, evidence.feature) == 0) {
      reasons.push_back(evidence.feature);
    }
  }
  EXPECT_EQ(model.reasons(Lent({&row, 1}), 0, 3), reasons);
}

TEST(Explaining, AddsUpTheLateRepeatsOfAVeryLongText) {
  const Model model =
      train(Lent(Corpus{{"red", "a b"}, {"blue", "b c"}}), {.kind = Kind::multinomial});
  TestRow row{"red", ""};
  for (int i = 0; i < 60'000; ++i) row.text += "a c ";
  row.text += "a";
  expect_explained(model, row);
  EXPECT_EQ(model.explain(Lent({&row, 1})).evidence.size(), 100'002);
}

TEST(Library, TheExampleOfItsPageWorks) {
  const TemporaryFolder folder;
  const auto path = folder / "model.bsm";

  const std::vector<std::string_view> texts = {"great value", "broke at once", "great fit"};
  const std::vector<std::string_view> labels = {"good", "bad", "good"};
  const bayesift::Rows rows{.texts = texts, .labels = labels};
  bayesift::train(rows).save(path);

  const bayesift::Model model = bayesift::Model::load(path);
  const std::vector<std::string_view> asked = {"it broke"};
  const bayesift::Predictions answers = model.predict({.texts = asked});
  const bayesift::Guess best = answers[0].ranked[0];
  const std::string label = model.classes()[best.class_index].label;  // "bad"
  const bayesift::Explanation why = model.explain({.texts = asked});  // "broke" comes first

  bayesift::Trainer trainer(model);
  trainer.forget(rows.slice(2, 1));
  const bayesift::Model corrected = trainer.finish();

  EXPECT_EQ(label, "bad");
  EXPECT_EQ(why.evidence.at(0).feature, "broke");
  EXPECT_EQ(corrected.rows(), 2);
}

TEST(Explanation, AddsUpForEveryKindAndWhenCompacted) {
  for_each_model([](const Model& model, const Corpus& rows) {
    for (const Model& one : {model, compact(model, {})}) {
      for (const TestRow& row : std::span(rows).first(20)) expect_explained(one, row);
    }
  });
}

TEST(Predicting, MultinomialFollowsItsFormulaWithManyClasses) {
  const Corpus corpus = make_corpus({.rows = 600, .classes = 30, .weighted = true});
  std::map<std::string, std::vector<double>> counts;
  std::vector<double> words(30);
  std::vector<double> rows(30);
  for (const TestRow& row : corpus) {
    const std::size_t c = std::stoul(row.label.substr(2));
    rows[c] += row.weight;
    for (const std::string& word : pieces_of(row.weight != 0 ? row.text : "", " ")) {
      counts.try_emplace(word, 30).first->second[c] += row.weight;
      words[c] += row.weight;
    }
  }
  const Model model = train(Lent(corpus), {.kind = Kind::multinomial, .alpha = 0.5});
  for (const auto& [word, by_class] : counts) {
    const auto joint = [&, &by_class = by_class](std::size_t c) {
      return std::log(rows[c] * (by_class[c] + 0.5) / (words[c] + 0.5 * counts.size()));
    };
    const std::vector<double> logs = logs_of(model, Corpus{{"", word}});
    for (std::size_t c = 1; c < 30; ++c) ASSERT_NEAR(logs[c] - logs[0], joint(c) - joint(0), 1e-5);
  }
}

TEST(Predicting, EachLabelOfSeveralIsAModelOfItAgainstTheRest) {
  const Corpus corpus = make_corpus({.multi_label = true});
  const std::vector<double> logs =
      logs_of(train(Lent(corpus), {.kind = Kind::multinomial, .multi_label = true}), corpus);
  for (std::size_t c = 0; c < 3; ++c) {
    Corpus pair = corpus;
    for (TestRow& row : pair) row.label = labels_of(row).contains(label_of(c)) ? "in" : "out";
    const std::vector<double> wanted =
        logs_of(train(Lent(pair), {.kind = Kind::multinomial}), pair);
    for (std::size_t row = 0; row < pair.size(); ++row) {
      ASSERT_NEAR(logs[3 * row + c], wanted[2 * row], 1e-4);
    }
  }
}

TEST(Predicting, ExtremeOptionsAndCellsGiveProbabilities) {
  const Schema schema{.numeric = {"price"}, .category = {"shop"}};
  const Corpus corpus = {{"a", "cat", 1, {1}, {"x"}},      {"a", "cat cow", 1e15, {1}, {"x"}},
                         {"b", "dog", 1e-9, {1e99}, {""}}, {"b", "dog cow", 1, {NAN}, {"y"}},
                         {"c", "", 0, {NAN}, {""}},        {"d", "eel", 1, {-1e99}, {"y"}}};
  Corpus asked = corpus;
  asked.push_back({"", "cat dog emu", 1, {HUGE_VAL}, {"z"}});
  for (Options options : every_kind()) {
    for (const double alpha : {0.0, 1.0, 1e9}) {
      options.alpha = alpha;
      EXPECT_THAT(logs_of(train(Lent(corpus), options, schema), asked),
                  testing::Each(AllOf(testing::Le(0), testing::Gt(-HUGE_VAL))))
          << trace_of(options) << ", alpha " << alpha;
    }
  }
}

TEST(Predicting, RefusesRowsWithoutTheModelsColumns) {
  const CorpusShape shape{.columns = true};
  const Model model = train(Lent(make_corpus(shape)), {}, shape.schema());
  EXPECT_THROW(guess_of(model, "red"), DataError);
  EXPECT_EQ(model.predict({}).size(), 0);
}

TEST(Predicting, ThreadsSeeWholeModelsBesideAnUpdater) {
  const TemporaryFolder folder;
  const auto path = folder / "model.bsm";
  const Corpus corpus = make_corpus({.rows = 50});
  const auto updated = [&](const Model& model) {
    Trainer trainer(model);
    trainer.add(Lent(corpus));
    return trainer.finish();
  };
  const Model first = train(Lent(corpus));
  first.save(path);
  std::map<std::uint64_t, std::vector<double>> logs_by_rows;
  for (Model model = first; model.rows() <= 250; model = updated(model)) {
    logs_by_rows[model.rows()] = logs_of(model, corpus);
  }
  const Model shared = Model::load(path);
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&](const std::stop_token& stop) {
      do {
        for (const Model& model : {shared, Model::load(path)}) {
          ASSERT_EQ(logs_of(model, corpus), logs_by_rows.at(model.rows()));
        }
      } while (!stop.stop_requested());
    });
  }
  for (int update = 0; update < 4; ++update) update_file(path, updated);
  EXPECT_EQ(Model::load(path).rows(), 250);
}

TEST(Predicting, AForkedChildAnswersToo) {
  const Corpus corpus = make_corpus({.rows = 4000});
  const Model model = train(Lent(corpus), {.kind = Kind::multinomial});
  const auto last_answer = [&] {
    return model.predict(Lent(corpus), {}, {.threads = 4})[3999].ranked[0].probability;
  };
  const double expected = last_answer();
  const pid_t child = fork();
  if (child == 0) _exit(last_answer() == expected ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(ModelFile, KeepsEverythingOfEveryKind) {
  for_each_model([](const Model& model, const Corpus& rows) {
    for (const Model& one : {model, compact(model, {})}) {
      const std::string bytes = one.to_bytes();
      const Model loaded = Model::from_bytes(bytes);
      EXPECT_EQ(bytes.size(), one.size_in_bytes());
      EXPECT_TRUE(loaded.options() == one.options() && loaded.schema() == one.schema());
      EXPECT_EQ(logs_of(loaded, rows), logs_of(one, rows));
    }
  });
}

std::string small_model() {
  return train(Lent(Corpus{{"a", "red rose"}, {"b", "blue sky"}, {"c", "green tea"}})).to_bytes();
}

TEST(ModelFile, IsRefusedIfCutAtAnyLengthOrChangedInAnyByte) {
  const std::string sound = small_model();
  for (std::size_t at = 0; at < sound.size(); ++at) {
    ASSERT_THROW(Model::from_bytes(sound.substr(0, at)), ModelError) << at;
    std::string changed = sound;
    changed[at] = static_cast<char>(changed[at] ^ 1 << at % 8);
    ASSERT_THROW(Model::from_bytes(changed), ModelError) << at;
  }
  EXPECT_THROW(Model::from_bytes(sound + '\0'), ModelError);
}

TEST(ModelFile, AMappedOneIsCheckedBeforeEachPartIsUsedOrCopied) {
  const TemporaryFolder folder;
  const std::string sound = small_model();
  const Corpus asked = {{"", "red rose blue sky green teas"}};
  const std::vector<double> expected = logs_of(Model::from_bytes(sound), asked);
  int answers = 0;
  for (std::size_t at = 0; at < sound.size(); at += 13) {
    std::string changed = sound;
    changed[at] = static_cast<char>(~changed[at]);
    std::ofstream(folder / "model.bsm") << changed;
    EXPECT_THROW(Model::load(folder / "model.bsm").to_bytes(), ModelError) << at;
    try {
      const Model model = Model::load(folder / "model.bsm");
      EXPECT_EQ(logs_of(model, asked), expected) << at;
      ++answers;
      EXPECT_THROW(Trainer{model}, ModelError) << at;
    } catch (const ModelError& error) {
      EXPECT_THAT(error.what(), HasSubstr("model.bsm: "));
    }
  }
  EXPECT_GT(answers, 0) << "Predicting does not need the counts.";
}

TEST(ModelFile, ANewerOneIsRefusedWithBothVersions) {
  std::string bytes = small_model();
  bytes[8] = 7;
  EXPECT_THAT([&] { Model::from_bytes(bytes); },
              ThrowsMessage<ModelError>(AllOf(HasSubstr("version 7"), HasSubstr("version 2"))));
}

TEST(Compact, AgreesWithTheFullModelGivenRoom) {
  for_each_model([](const Model& model, const Corpus& rows) {
    const Model small = compact(model, {.keep_rare = true});
    EXPECT_FALSE(small.has_counts());
    EXPECT_NEAR(accuracy_of(small, rows), accuracy_of(model, rows), 0.051);
  });
}

TEST(Compact, FillsItsSizeAndNoMore) {
  for (const std::size_t classes : {2, 200}) {
    const Model model = train(Lent(make_corpus({.rows = 4000, .classes = classes})));
    const std::uint64_t ample = compact(model, {.size = 1'000'000'000}).size_in_bytes();
    EXPECT_LT(compact(model, {.size = ample - 1}).size_in_bytes(), ample);
    for (const std::uint64_t size : {ample / 3, ample / 4}) {
      EXPECT_THAT(compact(model, {.size = size}).to_bytes().size(),
                  AllOf(testing::Le(size), testing::Gt(size - 1000)));
    }
    EXPECT_THAT([&] { compact(model, {.size = 100}); },
                ThrowsMessage<UsageError>(HasSubstr("needs at least")));
  }
}

TEST(Compact, HoldsNothingThatOnlyOneRowHad) {
  for (const Options& options : every_kind()) {
    SCOPED_TRACE(trace_of(options));
    const CorpusShape shape{.multi_label = options.multi_label, .columns = true};
    Corpus corpus = make_corpus(shape);
    corpus.push_back({label_of(0) + (options.multi_label ? "|" + label_of(1) : ""),
                      "ba secretword ko",
                      1,
                      {1},
                      {"secretshop"}});
    const Model model = train(Lent(corpus), options, shape.schema());
    EXPECT_EQ(compact(model, {}).to_bytes().find("secret"), std::string::npos);
    EXPECT_NE(compact(model, {.keep_rare = true}).to_bytes().find("secret"), std::string::npos);
  }
}

TEST(Compact, KeepsAModelOfOneClass) {
  const Model small = compact(train(Lent(make_corpus({.classes = 1}))), {});
  EXPECT_EQ(guess_of(Model::from_bytes(small.to_bytes()), "ba").probability, 1);
  EXPECT_THROW(compact(small, {}), ModelError);
}

}  // namespace
}  // namespace bayesift
