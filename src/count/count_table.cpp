#include "count/count_table.hpp"

#include <algorithm>
#include <memory>

#include "base/parallel.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kShardBytes = 128 << 10;

/// On a cache line of its own, as a neighbour belongs to another thread.
struct alignas(64) WorkerRecords {
  RecordWriter writer;
};

}  // namespace

CountTable::CountTable(std::size_t classes, SharedBytes directory, SharedBytes records)
    : classes_(classes), directory_(std::move(directory)), records_(std::move(records)) {
  locate_words();
  words_.keys.resize(words_.spellings.size());
  std::ranges::transform(words_.spellings, words_.keys.begin(), word_key);
  require_well_formed(std::ranges::adjacent_find(words_.keys, std::greater_equal()) ==
                      words_.keys.end());
}

CountTable::CountTable(std::size_t classes, const WordList& words, std::span<const Shard> shards,
                       std::size_t expected_bytes, const Execution& execution,
                       const WriteShard& write)
    : classes_(classes) {
  if (classes > kMostClasses) {
    throw DataError("There are over 4 million different labels. Check --label-column.");
  }
  struct Place {
    unsigned worker;
    Shard bytes;
  };
  const auto outputs = std::make_shared<std::vector<WorkerRecords>>();
  const std::size_t workers = std::min<std::size_t>(worker_count(execution), shards.size());
  while (outputs->size() < workers)
    outputs->push_back({RecordWriter(classes, expected_bytes / workers)});
  std::vector<Place> places(shards.size());
  Buffer<std::size_t> sizes(words.size());

  parallel_for(execution, "counting", shards.size(), [&](std::size_t task, unsigned worker) {
    RecordWriter& writer = (*outputs)[worker].writer;
    const std::size_t begin = writer.bytes().size();
    std::size_t word = shards[task].begin;
    std::size_t end = begin;
    write(shards[task], worker, writer, [&] {
      sizes[word++] = writer.bytes().size() - end;
      end = writer.bytes().size();
    });
    places[task] = {worker, {begin, end}};
  });

  records_.owner = outputs;
  for (const auto& [worker, bytes] : places) {
    const std::string_view written = (*outputs)[worker].writer.bytes().view();
    records_.pieces.push_back(written.substr(bytes.begin, bytes.size()));
  }
  for (const WorkerRecords& output : *outputs) phrases_ += output.writer.phrases();

  ByteWriter directory(words.size() * 16);
  directory.integer(phrases_);
  directory.integer(words.size());
  for (std::size_t word = 0; word < words.size(); ++word) {
    directory.string(words.spellings[word]);
    directory.integer(sizes[word]);
  }
  directory_ = std::move(directory).share();
  words_.keys = words.keys;
  locate_words();
}

void CountTable::locate_words() {
  ByteReader directory(directory_.pieces.at(0));
  phrases_ = directory.integer();
  words_.spellings.resize(directory.length());
  record_of_.resize(words_.spellings.size());
  auto piece = records_.pieces.begin();
  ByteReader records;
  for (std::size_t word = 0; word < record_of_.size(); ++word) {
    if (records.left() == 0 && piece != records_.pieces.end()) records = ByteReader(*piece++);
    words_.spellings[word] = directory.string();
    record_of_[word] = records.raw(directory.integer());
  }
}

std::string CountTable::spell(std::span<const WordNumber> feature) const {
  std::string text;
  for (const WordNumber word : feature) {
    if (!text.empty()) text += ' ';
    text += words_.spellings[word - 1];
  }
  return text;
}

std::vector<Shard> CountTable::shards() const {
  return cut_shards(words_.size(), kShardBytes,
                    [&](std::size_t word) { return record_of_[word].size(); });
}

}  // namespace bayesift
