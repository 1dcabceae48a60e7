#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "base/shards.hpp"
#include "bayesift/execution.hpp"
#include "count/record.hpp"
#include "text/word_key.hpp"

namespace bayesift {

/// Distinct words in ascending order of their keys. That order depends on the words alone, and
/// merging two lists keeps it.
struct WordList {
  Buffer<Key> keys;
  Buffer<std::string_view> spellings;

  std::size_t size() const { return keys.size(); }
};

/// How often each word and phrase occurs in each class: sorted, tightly coded and immutable. The
/// same counts give the same bytes, which a model file holds as they are.
class CountTable {
 public:
  /// Writes the records of a shard of words, and calls `end_record` after each.
  using WriteShard = std::function<void(Shard words, unsigned worker, RecordWriter& writer,
                                        const std::function<void()>& end_record)>;

  CountTable() = default;
  /// From `directory()` and `records()` of another. Throws ModelError if they are malformed.
  CountTable(std::size_t classes, SharedBytes directory, SharedBytes records);
  /// Has `write` fill in the shards, in parallel.
  CountTable(std::size_t classes, const WordList& words, std::span<const Shard> shards,
             std::size_t expected_bytes, const Execution& execution, const WriteShard& write);

  const SharedBytes& directory() const { return directory_; }
  const SharedBytes& records() const { return records_; }

  std::size_t classes() const { return classes_; }
  const WordList& words() const { return words_; }
  std::uint64_t phrases() const { return phrases_; }
  std::uint64_t features() const { return words_.size() + phrases_; }
  std::string_view record(std::size_t word) const { return record_of_[word]; }

  /// The words of a feature, joined by spaces.
  std::string spell(std::span<const WordNumber> feature) const;

  /// Shards of words whose records take about equally long to read.
  std::vector<Shard> shards() const;

  Key key_of(std::span<const WordNumber> feature) const {
    Key key = words_.keys[feature[0] - 1];
    for (const WordNumber word : feature.subspan(1)) key = phrase_key(key, words_.keys[word - 1]);
    return key;
  }

  /// Calls `visit(reader)` for each feature that starts with a word of `shard`.
  template <class Visit>
  void for_each_feature(Shard shard, Visit visit) const {
    RecordReader reader(words_.size(), classes_);
    for (std::size_t word = shard.begin; word < shard.end; ++word) {
      reader.open(record_of_[word], word + 1);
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
  /// Fills `words_.spellings` and `record_of_` from the bytes.
  void locate_words();

  std::size_t classes_ = 0;
  SharedBytes directory_;
  SharedBytes records_;
  WordList words_;
  Buffer<std::string_view> record_of_;
  std::uint64_t phrases_ = 0;
};

}  // namespace bayesift
