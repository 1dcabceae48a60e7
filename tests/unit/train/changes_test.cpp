#include <gmock/gmock.h>

#include "bayesift/compact.hpp"
#include "corpus.hpp"
#include "instruction_sets.hpp"
#include "train/make_model.hpp"
#include "train/near_copies.hpp"
#include "train/row_changes.hpp"
#include "train/row_counter.hpp"

namespace bayesift {
namespace {

Model changed(const Model& model, void (Trainer::*take)(const Rows&),
              std::span<const TestRow> rows) {
  Trainer trainer(model);
  (trainer.*take)(Lent(rows));
  return trainer.finish();
}

std::string label_given(const Model& model, const TestRow& row) {
  return model.classes()[model.predict(Lent({&row, 1}))[0].ranked[0].class_index].label;
}

/// Rows with copies, near-copies, weights that do not add up exactly, and columns.
Corpus awkward_corpus(bool multi_label, unsigned seed) {
  Corpus corpus =
      make_corpus({.rows = 150, .multi_label = multi_label, .columns = true, .seed = seed});
  for (std::size_t row = 0; row < 60; ++row) {
    corpus.push_back(corpus[row / 2]);
    if (row % 3 == 0) corpus.back().text += " ko";
    if (row % 5 == 0) corpus.back().weight = 0.1 * static_cast<double>(row);
    if (row % 7 == 0) corpus.back().label = "C100001";
  }
  std::ranges::shuffle(corpus, std::mt19937(seed));
  return corpus;
}

class KeptRowsOf : public testing::TestWithParam<Options> {
 protected:
  static Model fit(std::span<const TestRow> rows) {
    return train(Lent(rows), GetParam(), CorpusShape{.columns = true}.schema());
  }
  const Corpus corpus_ = awkward_corpus(GetParam().multi_label, 1);
};

INSTANTIATE_TEST_SUITE_P(Kinds, KeptRowsOf,
                         testing::Values(Options{}, Options{.kind = Kind::nbsvm},
                                         Options{.ngrams = 1}, Options{.multi_label = true}));

TEST_P(KeptRowsOf, UpdatesMergesAndForgettingGiveTheBytesOfTrainingAtOnce) {
  const std::span<const TestRow> all = corpus_;
  const std::string whole = fit(all).to_bytes();
  Model model = fit(all.last(10));
  for (std::size_t first = 0; first < 200; first += 50) {
    model = changed(Model::from_bytes(model.to_bytes()), &Trainer::add, all.subspan(first, 50));
  }
  EXPECT_TRUE(model.to_bytes() == whole);

  Trainer merged(fit(all.subspan(70)));
  merged.import_counts(Trainer(fit(all.first(70))).export_counts());
  EXPECT_TRUE(merged.finish().to_bytes() == whole);
  EXPECT_TRUE(changed(model, &Trainer::forget, all.first(70)).to_bytes() ==
              fit(all.subspan(70)).to_bytes());
}

TEST_P(KeptRowsOf, ACorrectionHoldsUntilItIsForgotten) {
  const Model before = fit(corpus_);
  Corpus corrections = make_corpus({.rows = 20, .columns = true, .seed = 7});
  std::erase_if(corrections, [](const TestRow& row) { return row.text.size() < 12; });
  corrections.push_back(
      *std::ranges::find_if(corpus_, [](auto& row) { return row.text.size() > 30; }));
  for (TestRow& row : corrections) {
    row.label = label_of(label_given(before, row) == label_of(0) ? 2 : 0);
  }
  const Model after = changed(before, &Trainer::correct, corrections);
  EXPECT_EQ(after.corrections(), corrections.size());
  EXPECT_EQ(after.rows(), before.rows() + corrections.size() - 1);
  for (const Model& model : {after, changed(after, &Trainer::add, corpus_), compact(after, {})}) {
    for (const TestRow& row : corrections) EXPECT_EQ(label_given(model, row), row.label);
  }
  EXPECT_TRUE(changed(after, &Trainer::correct, corrections).to_bytes() == after.to_bytes());
  EXPECT_TRUE(changed(after, &Trainer::forget, corrections).to_bytes() == before.to_bytes());
}

TEST(Correcting, TheEvidenceOfACorrectedTextStillAddsUp) {
  const Corpus corpus = make_corpus({});
  const Corpus correction = {
      {label_of(guess_of(train(Lent(corpus)), "ba ko").class_index == 0), "ba ko"}};
  const Model model = changed(train(Lent(corpus)), &Trainer::correct, correction);
  const Explanation why = model.explain(Lent(correction));
  const std::vector<double> logs = logs_of(model, correction);
  double odds = why.bias;
  for (const Evidence& evidence : why.evidence) odds += evidence.weight;
  EXPECT_NEAR(odds, logs[why.prediction.class_index] - logs[why.against.value_or(0)], 1e-4);
  EXPECT_EQ(why.evidence[0].feature, "(corrected)");
}

/// Learns and changes rows under a budget that only some of them fit.
class PastTheBudget : public testing::Test {
 protected:
  LearnedRows learn(std::span<const TestRow> rows, std::span<const LearnedRows> others = {},
                    std::size_t budget = 2000, std::uint64_t memory = 0) const {
    const Execution execution{.threads = 2, .max_memory = memory};
    RowCounter counter(options_, schema_, execution, budget);
    for (const LearnedRows& other : others) counter.add(other);
    for (const Shard part : cut_shards(rows.size(), 40)) {
      counter.add(Lent(rows.subspan(part.begin, part.size())));
    }
    return counter.learned();
  }
  Model model_of(const LearnedRows& learned) const {
    return make_model({options_, schema_, learned}, {});
  }

  static std::map<std::string, double> counts_of(const Model& model) {
    std::map<std::string, double> counts;
    model.for_each_count([&](std::string_view feature, std::span<const ClassCount> own) {
      for (const auto [c, count] : own)
        counts[model.classes()[c].label + std::string(feature)] = count;
    });
    return counts;
  }

  const Options options_{};
  const Schema schema_{};
  const Execution execution_{};
  Changes changes_;
  RowEditor editor_{options_, schema_, execution_, changes_};
  const Corpus corpus_ = make_corpus({.rows = 1000, .weighted = true});
  const std::span<const TestRow> all_ = corpus_;
};

TEST_F(PastTheBudget, PartsGiveTheBytesOfTrainingAtOnce) {
  const Model whole = model_of(learn(all_));
  EXPECT_THAT(whole.kept_rows(), testing::AllOf(testing::Gt(100), testing::Lt(600)));
  EXPECT_TRUE(model_of(learn(all_, {}, 2000, 100'000)).to_bytes() == whole.to_bytes());
  const std::array parts = {learn(all_.first(50)), learn(all_.subspan(50, 600))};
  EXPECT_TRUE(model_of(learn(all_.subspan(650), parts)).to_bytes() == whole.to_bytes());
  EXPECT_EQ(counts_of(Model::from_bytes(whole.to_bytes())), counts_of(train(Lent(all_))));
}

TEST_F(PastTheBudget, ForgettingKeepsExactCounts) {
  const LearnedRows left = editor_.forget(learn(all_), learn(all_.first(400), {}, kKeepAll));
  EXPECT_EQ(counts_of(model_of(left)), counts_of(train(Lent(all_.subspan(400)))));
  const Corpus unseen = {{label_of(0), "never heard of"}};
  EXPECT_THROW(editor_.forget(left, learn(unseen)), DataError);
}

TEST_F(PastTheBudget, CorrectionsAreKeptWhateverTheirHashes) {
  Corpus corrections;
  for (std::size_t row = 0; row < 20; ++row) corrections.push_back({"new", "ba x" + word_of(row)});
  const LearnedRows before = learn(all_);
  const LearnedRows after =
      learn({}, std::array{editor_.correct(before, *learn(corrections).kept)});
  EXPECT_EQ(accuracy_of(model_of(after), corrections), 1);
  EXPECT_TRUE(model_of(editor_.forget(after, learn(corrections))).to_bytes() ==
              model_of(before).to_bytes());
}

TEST(NearCopies, AreTextsThatDifferInAFewWords) {
  std::mt19937 random(1);
  std::vector<std::vector<std::uint32_t>> texts;
  for (std::size_t original = 0; original < 200; ++original) {
    std::vector<std::uint32_t> text(20 + random() % 40);
    for (std::uint32_t& word : text) word = random() % 500;
    texts.push_back(text);
    text[random() % text.size()] = 999;
    text.insert(text.begin(), {1000, 1001});
    texts.push_back(text);
  }
  const std::vector<std::span<const std::uint32_t>> views(texts.begin(), texts.end());
  const Sketch first = sketch_of(views[0]);
  on_each_instruction_set([&] {
    EXPECT_EQ(sketch_of(views[0]), first);
    const Buffer<std::uint32_t> clusters = cluster_near_copies(views, {});
    std::size_t found = 0;
    for (std::size_t text = 0; text < texts.size(); ++text) {
      EXPECT_EQ(clusters[text] / 2, text / 2);
      found += clusters[text] != text;
    }
    EXPECT_GE(found, 195);
  });
}

TEST(NearCopies, AreFoundAmongVeryManyTextsToo) {
  constexpr std::size_t kTexts = 110'000;
  constexpr std::size_t kLength = 24;
  std::mt19937 random(1);
  std::vector<std::uint32_t> tokens(kTexts * kLength);
  for (std::uint32_t& word : tokens) word = random() % 5000;
  std::vector<std::span<const std::uint32_t>> texts;
  for (const Shard text : cut_shards(tokens.size(), kLength)) {
    texts.emplace_back(&tokens[text.begin], kLength);
  }
  for (std::size_t text = 0; text < 1000; ++text) texts.push_back(texts[text].subspan(4));
  const Buffer<std::uint32_t> clusters = cluster_near_copies(texts, {});
  std::size_t found = 0;
  for (std::size_t text = 0; text < texts.size(); ++text) {
    ASSERT_EQ(clusters[text] % kTexts, text % kTexts);
    found += clusters[text] != text;
  }
  EXPECT_GE(found, 970);
}

TEST(NearCopies, ASketchHoldsTheLeastHashesOfTheTriples) {
  const std::vector<std::uint32_t> text = {5, 9, 2, 7, 7, 1, 300, 9};
  Sketch plain;
  plain.fill(UINT32_MAX);
  for (std::size_t first = 0; first + 3 <= text.size(); ++first) {
    const Sketch own = sketch_of(std::span(text).subspan(first, 3));
    for (std::size_t i = 0; i < plain.size(); ++i) plain[i] = std::min(plain[i], own[i]);
  }
  on_each_instruction_set([&] { EXPECT_EQ(sketch_of(text), plain); });
}

TEST(NearCopies, RowsThatFillInOneFormAreAllLearned) {
  const auto in_a_form = [](Corpus corpus) {
    std::string form;
    for (std::size_t word = 0; word < 60; ++word) form += " form" + std::to_string(word);
    for (TestRow& row : corpus) row.text += form;
    return corpus;
  };
  const Corpus corpus = make_corpus({.rows = 600});
  const Corpus fresh = make_corpus({.rows = 1000, .seed = 2});
  EXPECT_NEAR(accuracy_of(train(Lent(in_a_form(corpus))), in_a_form(fresh)),
              accuracy_of(train(Lent(corpus)), fresh), 0.03);
}

}  // namespace
}  // namespace bayesift
