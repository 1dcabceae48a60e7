#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/shards.hpp"
#include "base/spool.hpp"
#include "bayesift/execution.hpp"
#include "count/record.hpp"
#include "count/word_list.hpp"

namespace bayesift {

/// How often each word and phrase occurs in each class: sorted, tightly coded and immutable. The
/// same counts give the same bytes, which a model file holds as they are. The words are in memory;
/// the records may be in a file.
class CountTable {
 public:
  /// Writes and ends the record of each word of a shard.
  using WriteShard = std::function<void(Shard words, unsigned worker, RecordWriter& writer)>;

  CountTable() = default;
  /// From `directory()` and `records()` of another. Throws ModelError if they are malformed.
  CountTable(std::size_t classes, const StoredBytes& directory, StoredBytes records);
  /// Has `write` fill in the shards, in parallel. Records past `allowance` go to a temporary file.
  CountTable(std::size_t classes, WordList words, std::span<const Shard> shards,
             const WriteShard& write, const MemoryAllowance& allowance, const Execution& execution);

  SharedBytes directory() const;
  const StoredBytes& records() const { return records_; }

  std::size_t classes() const { return classes_; }
  const WordList& words() const { return words_; }
  std::uint64_t phrases() const { return phrases_; }
  std::uint64_t features() const { return words_.size() + phrases_; }
  /// Where a word's record lies among the records.
  Shard record(std::size_t word) const { return {record_starts_[word], record_starts_[word + 1]}; }

  std::string spell(std::span<const WordNumber> feature) const { return words_.spell(feature); }

  /// Shards of words whose records take about equally long to read.
  std::vector<Shard> shards() const;

  Key key_of(std::span<const WordNumber> feature) const {
    const std::span<const Key> keys = words_.keys();
    Key key = keys[feature[0] - 1];
    for (const WordNumber word : feature.subspan(1)) key = phrase_key(key, keys[word - 1]);
    return key;
  }

  /// Calls `visit(reader)` for each feature that starts with a word of `shard`.
  template <class Visit>
  void for_each_feature(Shard shard, Visit visit) const {
    RecordWindow window(records_, classes_);
    RecordReader reader(window, words_.size(), classes_);
    for (std::size_t word = shard.begin; word < shard.end; ++word) {
      reader.open(record(word), word + 1);
      do {
        visit(reader);
      } while (reader.next());
    }
  }

  template <class Visit>
  void for_each_feature(Visit visit) const {
    for_each_feature({0, words_.size()}, visit);
  }

 private:
  std::size_t classes_ = 0;
  WordList words_;
  StoredBytes records_;
  Buffer<std::size_t> record_starts_ = {0};
  std::uint64_t phrases_ = 0;
};

}  // namespace bayesift
