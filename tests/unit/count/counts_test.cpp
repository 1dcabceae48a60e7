#include <gmock/gmock.h>

#include <thread>

#include "corpus.hpp"
#include "instruction_sets.hpp"

namespace bayesift {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// By feature and label.
using PlainCounts = std::map<std::pair<std::string, std::string>, double>;

PlainCounts count_plainly(const Corpus& corpus, const Options& options) {
  PlainCounts counts;
  for (const TestRow& row : corpus) {
    const std::set<std::string> labels = labels_of(row);
    for (std::size_t length = 1; length <= options.ngrams && row.weight != 0; ++length) {
      for (const auto& [phrase, times] : phrases_of(row.text, length)) {
        for (const std::string& label : labels) {
          counts[{phrase, label}] += row.weight * (options.presence ? 1 : times);
        }
      }
    }
  }
  return counts;
}

PlainCounts counts_of(const Model& model) {
  PlainCounts counts;
  model.for_each_count([&](std::string_view feature, std::span<const ClassCount> by_class) {
    for (const auto [class_index, count] : by_class) {
      counts[{std::string(feature), model.classes()[class_index].label}] += count;
    }
  });
  return counts;
}

void expect_plain_counts(const Corpus& corpus, const Options& options) {
  SCOPED_TRACE(trace_of(options));
  EXPECT_TRUE(counts_of(train(Lent(corpus), options)) == count_plainly(corpus, options));
}

Corpus joined(Corpus first, const Corpus& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string bytes_of(const Corpus& corpus, const Options& options, const Schema& schema = {}) {
  return train(Lent(corpus), options, schema).to_bytes();
}

Options multinomial(std::uint64_t ngrams) { return {.kind = Kind::multinomial, .ngrams = ngrams}; }

TEST(Counts, AreThoseOfAPlainCounter) {
  const CorpusShape shapes[] = {{.rows = 120, .classes = 2, .words = 8},
                                {.rows = 120, .classes = 70, .weighted = true},
                                {.rows = 120, .weighted = true, .multi_label = true}};
  for (const CorpusShape& shape : shapes) {
    const Corpus corpus = make_corpus(shape);
    for (std::uint64_t ngrams = 1; ngrams <= 5; ++ngrams) {
      Options options = multinomial(ngrams);
      options.multi_label = shape.multi_label;
      expect_plain_counts(corpus, options);
      options.presence = true;
      expect_plain_counts(corpus, options);
    }
  }
}

TEST(Counts, AreRightWhenAnOccurrenceTakesOver64Bits) {
  // Four following words of 15 bits, and a row of 10.
  Corpus corpus = make_corpus({.rows = 600, .words = 5, .longest_text = 8});
  for (std::size_t word = 0; word < 17'000; ++word) {
    corpus.push_back({label_of(0), "w" + std::to_string(word)});
  }
  expect_plain_counts(corpus, multinomial(5));
}

TEST(Counts, AreTheSameOnEachInstructionSet) {
  const Corpus corpus = make_corpus({.rows = 500});
  const PlainCounts plain = count_plainly(corpus, {.ngrams = 3, .presence = true});
  on_each_instruction_set([&] { EXPECT_TRUE(counts_of(train(Lent(corpus))) == plain); });
}

TEST(Counts, KeepLargeAndTinyWeights) {
  expect_plain_counts({{"a", "x y", 1e15}, {"b", "x y", 1e-9}, {"b", "z", 0x1p33}}, multinomial(2));
}

TEST(ModelBytes, DoNotDependOnOrderBatchesOrThreads) {
  for (const Options& options : every_kind()) {
    if (!reads_text(options.kind)) continue;
    SCOPED_TRACE(trace_of(options));
    Corpus corpus =
        make_corpus({.rows = 1500, .weighted = true, .multi_label = options.multi_label});
    const std::string expected = train(Lent(corpus), options, {}, {.threads = 1}).to_bytes();
    std::ranges::reverse(corpus);
    EXPECT_TRUE(train(Lent(corpus), options, {}, {.threads = 7}).to_bytes() == expected);

    Trainer trainer(options, {}, {.threads = 2});
    const auto add_third = [&](std::size_t third) {
      for (std::size_t first = 50 * third; first < corpus.size(); first += 150) {
        trainer.add(Lent(std::span(corpus).subspan(first, 50)));
      }
    };
    add_third(0);
    trainer.finish();
    {
      const std::jthread other(add_third, 1);
      add_third(2);
    }
    EXPECT_TRUE(trainer.finish().to_bytes() == expected);
  }
}

/// Parts with words and classes of their own, and some in common.
std::vector<Corpus> make_parts(const Options& options) {
  std::vector<Corpus> parts;
  for (unsigned part = 0; part < 6; ++part) {
    parts.push_back(make_corpus({.rows = 40,
                                 .classes = 2 + part,
                                 .words = 2000,
                                 .weighted = true,
                                 .multi_label = options.multi_label,
                                 .seed = part}));
  }
  return parts;
}

std::vector<Options> textbook_kinds() {
  return {multinomial(1),
          multinomial(3),
          multinomial(5),
          {.kind = Kind::bernoulli, .ngrams = 2, .min_count = 2},
          {.kind = Kind::complement, .max_features = 50},
          {.kind = Kind::multinomial, .ngrams = 2, .multi_label = true}};
}

TEST(Correcting, MergingAndUpdatingAreTrainingAtOnce) {
  for (const Options& options : textbook_kinds()) {
    SCOPED_TRACE(trace_of(options));
    const std::vector<Corpus> parts = make_parts(options);
    Trainer merged(options);
    Trainer imported(options);
    std::optional<Model> updated;
    for (const Corpus& part : parts) {
      Trainer apart(options);
      apart.add(Lent(part));
      merged.merge(apart.finish());
      imported.import_counts(apart.export_counts());
      if (updated) apart.merge(*updated);
      updated = apart.finish();
    }
    const std::string expected =
        bytes_of(std::accumulate(parts.begin(), parts.end(), Corpus(), joined), options);
    EXPECT_TRUE(merged.finish().to_bytes() == expected);
    EXPECT_TRUE(imported.finish().to_bytes() == expected);
    EXPECT_TRUE(updated && updated->to_bytes() == expected);
  }
}

TEST(Correcting, ForgettingIsTrainingWithoutTheRows) {
  for (const Options& options : textbook_kinds()) {
    SCOPED_TRACE(trace_of(options));
    const std::vector<Corpus> parts = make_parts(options);
    Trainer trainer(train(Lent(joined(parts[0], parts[5])), options));
    trainer.forget(Lent(parts[5]));
    EXPECT_TRUE(trainer.finish().to_bytes() == bytes_of(parts[0], options));
  }
}

TEST(Correcting, RowsMayBeAddedAndForgottenInOneGo) {
  for (const Options& options : textbook_kinds()) {
    SCOPED_TRACE(trace_of(options));
    const std::vector<Corpus> parts = make_parts(options);
    Trainer trainer(train(Lent(joined(parts[0], parts[5])), options));
    trainer.add(Lent(joined(parts[1], parts[4])));
    trainer.forget(Lent(joined(parts[4], parts[5])));
    EXPECT_TRUE(trainer.finish().to_bytes() == bytes_of(joined(parts[0], parts[1]), options));
  }
}

TEST(Correcting, ALongestPhraseOfForgottenWordsTakesNoOtherWithIt) {
  const Corpus kept = {{"a", "x a"}, {"a", "x b"}, {"b", "x c"}, {"b", "x d"}, {"b", "x e"}};
  const Corpus gone = {{"a", "x p q r s"}, {"b", "x t u v w"}};
  Trainer trainer(train(Lent(joined(kept, gone)), multinomial(5)));
  trainer.forget(Lent(gone));
  EXPECT_EQ(counts_of(trainer.finish()), count_plainly(kept, multinomial(5)));
}

TEST(Correcting, AForgottenClassLeavesNoTrace) {
  const Corpus kept = make_corpus({});
  Corpus gone = make_corpus({.rows = 30, .classes = 1, .seed = 2});
  for (TestRow& row : gone) row = {"b-confidential", row.text + " xylophone", 0.1};
  Trainer trainer(train(Lent(joined(kept, gone))));
  trainer.forget(Lent(gone));
  const std::string bytes = trainer.finish().to_bytes();
  EXPECT_EQ(bytes.find("confidential"), bytes.npos);
  EXPECT_EQ(bytes.find("xylophone"), bytes.npos);
}

TEST(Correcting, ColumnsAgreeToRounding) {
  const CorpusShape shape{.weighted = true, .columns = true};
  const Corpus kept = make_corpus(shape);
  const Corpus gone = make_corpus({.classes = 4, .columns = true, .seed = 2});
  const Options options{.kind = Kind::gaussian};
  Trainer trainer(train(Lent(gone), options, shape.schema()));
  trainer.add(Lent(kept));
  trainer.forget(Lent(gone));
  EXPECT_THAT(logs_of(trainer.finish(), gone),
              testing::Pointwise(testing::DoubleNear(1e-9),
                                 logs_of(train(Lent(kept), options, shape.schema()), gone)));
}

TEST(Correcting, RowsThatWereNeverCountedAreRefused) {
  const Corpus corpus = {{"a", "red blue"}, {"a", "green"}, {"b", "red"}};
  const Model model = train(Lent(corpus), multinomial(2));
  const Corpus refused[] = {{{"a", "blue red"}}, {{"a", "pink"}},          {{"b", "green"}},
                            {{"c", ""}},         {{"a", "green", 1.5}},    {{"b", ""}},
                            {{"a", "blue"}},     {{"b", "red"}, {"b", ""}}};
  for (const Corpus& rows : refused) {
    SCOPED_TRACE(rows[0].label + ": " + rows[0].text);
    Trainer trainer(model);
    trainer.forget(Lent(rows));
    EXPECT_THAT([&] { trainer.finish(); },
                ThrowsMessage<DataError>(HasSubstr("nothing was forgotten")));
  }
}

TEST(Correcting, ModelsThatDifferAreRefusedByName) {
  const Corpus corpus = {{"a", "red"}, {"b", "blue"}};
  const Model model = train(Lent(corpus));
  EXPECT_THAT([&] { Trainer({.text = {.stem = "english"}}).merge(model); },
              ThrowsMessage<ModelError>(HasSubstr("--stem")));
  EXPECT_THAT([&] { Trainer({}, {.numeric = {"price"}}).merge(model); },
              ThrowsMessage<ModelError>(HasSubstr("--numeric-columns")));
  EXPECT_NO_THROW(Trainer({.ngrams = 3}).merge(model));
  EXPECT_THROW(Trainer().import_counts("not counts"), ModelError);
}

TEST(Correcting, ABatchWithABadRowCountsForNothing) {
  const Corpus good = {{"a", "red"}, {"b", "blue"}};
  Trainer trainer;
  trainer.add(Lent(good));
  const Corpus bad = {{" ", "x"}, {"a", "x", -1}, {"a", "x", NAN}, {"a", "x", 1, {2.0}}};
  for (const TestRow& row : bad) EXPECT_THROW(trainer.add(Lent(joined(good, {row}))), DataError);
  EXPECT_TRUE(trainer.finish().to_bytes() == bytes_of(good, {}));
}

}  // namespace
}  // namespace bayesift
