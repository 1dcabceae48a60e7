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
  std::vector<Key> keys;
  std::vector<std::string_view> spellings;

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
  CountTable(SharedBytes directory, SharedBytes records);
  /// Has `write` fill in the shards, in parallel.
  CountTable(const WordList& words, std::span<const Shard> shards, std::size_t expected_bytes,
             const Execution& execution, const WriteShard& write);

  const SharedBytes& directory() const { return directory_; }
  const SharedBytes& records() const { return records_; }

  const WordList& words() const { return words_; }
  std::uint64_t phrases() const { return phrases_; }
  std::uint64_t features() const { return words_.size() + phrases_; }
  std::string_view record(std::size_t word) const { return record_of_[word]; }

  /// The words of a feature, joined by spaces.
  std::string spell(std::span<const WordNumber> feature) const;

  /// Shards of words whose records take about equally long to read.
  std::vector<Shard> shards() const;

  /// Calls `visit(reader, key)` for each feature that starts with a word of `shard`.
  template <class Visit>
  void for_each_feature(Shard shard, std::size_t classes, Visit visit) const {
    RecordReader reader(words_.size(), classes);
    std::array<Key, kLongestPhrase + 1> keys{};
    for (std::size_t word = shard.begin; word < shard.end; ++word) {
      reader.open(record_of_[word], word + 1);
      visit(reader, keys[1] = words_.keys[word]);
      while (reader.next()) {
        const unsigned length = reader.length();
        keys[length] = phrase_key(keys[length - 1], words_.keys[reader.last_word() - 1]);
        visit(reader, keys[length]);
      }
    }
  }

  template <class Visit>
  void for_each_feature(std::size_t classes, Visit visit) const {
    for_each_feature({0, words_.size()}, classes, visit);
  }

 private:
  /// Fills `words_.spellings` and `record_of_` from the bytes.
  void locate_words();

  SharedBytes directory_;
  SharedBytes records_;
  WordList words_;
  std::vector<std::string_view> record_of_;
  std::uint64_t phrases_ = 0;
};

}  // namespace bayesift
