#include <gmock/gmock.h>

#include "corpus.hpp"
#include "model/model_parts.hpp"
#include "train/feature_filter.hpp"
#include "train/row_counter.hpp"

namespace bayesift {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Every batch is counted by itself, and every record is spilled.
const Execution kNoMemory{.threads = 2, .max_memory = 1};

void add_in_batches(Trainer& trainer, const Corpus& corpus, std::size_t size) {
  for (const Shard batch : cut_shards(corpus.size(), size)) {
    trainer.add(Lent(std::span(corpus).subspan(batch.begin, batch.size())));
  }
}

TEST(MemoryLimit, LeavesTheModelsBytesAsTheyAre) {
  for (const Options& options : every_kind()) {
    if (!reads_text(options.kind)) continue;
    SCOPED_TRACE(trace_of(options));
    const Corpus corpus = make_corpus(
        {.rows = 600, .classes = 5, .weighted = true, .multi_label = options.multi_label});
    const std::string expected = train(Lent(corpus), options).to_bytes();
    for (const std::uint64_t limit : {1, 60'000}) {
      Trainer trainer(options, {}, {.max_memory = limit});
      add_in_batches(trainer, corpus, 25);
      EXPECT_TRUE(trainer.finish().to_bytes() == expected);
    }
  }
}

TEST(MemoryLimit, RecordsLongerThanAWindowAreMergedAndForgotten) {
  // With 5 words in a phrase and this many words, a phrase takes over 64 bits too.
  for (const std::uint64_t ngrams : {3, 5}) {
    const Options options{.kind = Kind::multinomial, .ngrams = ngrams};
    Corpus corpus = make_corpus({.rows = 9000, .words = 60'000});
    for (TestRow& row : corpus) {
      for (const std::string& word : pieces_of(std::exchange(row.text, ""), " "))
        row.text += "the " + word + " ";
    }
    Trainer trainer(options, {}, kNoMemory);
    add_in_batches(trainer, corpus, 1500);
    EXPECT_TRUE(trainer.finish().to_bytes() == train(Lent(corpus), options).to_bytes());
    trainer.forget(Lent(std::span(corpus).subspan(500)));
    EXPECT_TRUE(trainer.finish().to_bytes() ==
                train(Lent(std::span(corpus).first(500)), options).to_bytes());
  }
}

TEST(MemoryLimit, RowsThatCouldNotBeSpilledAreNotLeftOutSilently) {
  const Corpus corpus = make_corpus({});
  Trainer trainer({}, {}, kNoMemory);
  trainer.add(Lent(corpus));
  const std::string folder = std::filesystem::temp_directory_path();
  setenv("TMPDIR", "/dev/null/no-folder", 1);
  EXPECT_THAT([&] { trainer.add(Lent(corpus)); }, ThrowsMessage<FileError>(HasSubstr("TMPDIR")));
  setenv("TMPDIR", folder.c_str(), 1);
  EXPECT_THROW(trainer.finish(), FileError);
}

TEST(MemoryLimit, AModelThatIsReadFromItsFileWorksAsAMappedOneDoes) {
  const Corpus corpus = make_corpus({.rows = 2000, .words = 5000});
  const Model model = train(Lent(corpus));
  std::string bytes = model.to_bytes();
  const auto in_a_file = [&] {
    const StoredBytes file = Spool(MemoryAllowance(0)).keep(bytes);
    return Model(std::make_shared<ModelParts>(ModelFile(file, "large.bsm")));
  };
  const auto updated = [&](const Model& before) {
    Trainer trainer(before);
    trainer.add(Lent(std::span(corpus).first(10)));
    return trainer.finish().to_bytes();
  };
  EXPECT_EQ(logs_of(in_a_file(), corpus), logs_of(model, corpus));
  EXPECT_TRUE(in_a_file().to_bytes() == bytes);
  EXPECT_TRUE(updated(in_a_file()) == updated(model));
  bytes[bytes.size() / 2] ^= 1;
  EXPECT_THAT([&] { in_a_file().verify(); }, ThrowsMessage<ModelError>(HasSubstr("checksum")));
}

TEST(LargeCounts, StayExactUntilTheyAreRefused) {
  const Corpus corpus = {{"a", "red red red"}, {"b", "blue"}};
  Model model = train(Lent(corpus), {.kind = Kind::multinomial, .ngrams = 2});
  const auto doubled_and_one_more = [&] {
    Trainer trainer(model);
    trainer.merge(model);
    trainer.add(Lent(corpus));
    return trainer.finish();
  };
  for (int round = 0; round < 39; ++round) model = doubled_and_one_more();
  const std::uint64_t copies = (1ULL << 40) - 1;
  EXPECT_EQ(model.rows(), 2 * copies);
  std::map<std::string, double> counts;
  Model::from_bytes(model.to_bytes()).for_each_count([&](auto feature, auto by_class) {
    counts[std::string(feature)] = by_class[0].count;
  });
  EXPECT_EQ(counts, (std::map<std::string, double>{
                        {"red", 3.0 * copies}, {"red red", 2.0 * copies}, {"blue", copies}}));
  EXPECT_THAT(doubled_and_one_more, ThrowsMessage<DataError>(HasSubstr("trillion rows")));
}

TEST(LargeCounts, ScoreAsSmallOnesDo) {
  Corpus corpus = make_corpus({.rows = 3000, .words = 6});
  const std::vector<double> expected = logs_of(train(Lent(corpus)), make_corpus({.rows = 20}));
  for (TestRow& row : corpus) row.weight = 0x1p49;
  EXPECT_THAT(logs_of(train(Lent(corpus)), make_corpus({.rows = 20})),
              testing::Pointwise(testing::DoubleNear(1e-3), expected));
}

TEST(ScoredPhrases, AreTheCommonestThatTheLimitHolds) {
  // Phrases of 1, 2, 3 and 4 rows; the last is in two classes.
  const Corpus corpus = {{"a", "k l"}, {"a", "m n"}, {"a", "m n"}, {"a", "o p"}, {"a", "o p"},
                         {"a", "o p"}, {"a", "q r"}, {"a", "q r"}, {"a", "q r"}, {"b", "q r"}};
  const Options options;
  const Schema schema;
  const Execution execution;
  RowCounter counter(options, schema, execution, 0);
  counter.add(Lent(corpus));
  const Counts counts = counter.learned().counts.value_or(Counts{});
  const auto floor_for = [&](std::uint64_t most) {
    return floor_of_commonest_phrases(*counts.table, 1, most, false, execution);
  };
  EXPECT_EQ(floor_for(5), 0);
  EXPECT_EQ(floor_for(4), 1.5);
  EXPECT_EQ(floor_for(3), 2.5);
  EXPECT_EQ(floor_for(2), 3.5);
  EXPECT_EQ(floor_for(1), 4.5);
}

}  // namespace
}  // namespace bayesift
