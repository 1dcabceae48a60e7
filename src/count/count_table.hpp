#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/shards.hpp"
#include "base/spool.hpp"
#include "bayesift/execution.hpp"
#include "count/record_reader.hpp"
#include "count/record_writer.hpp"
#include "count/word_list.hpp"

namespace bayesift {

/// A word or phrase of a table, while it is being visited.
class CountedFeature {
 public:
  CountedFeature(std::span<const WordNumber> words, std::span<const ClassCount> counts)
      : words_(words), counts_(counts) {}

  unsigned length() const { return words_.size(); }
  std::span<const WordNumber> words() const { return words_; }
  std::span<const ClassCount> counts() const { return counts_; }

 private:
  std::span<const WordNumber> words_;
  std::span<const ClassCount> counts_;
};

/// How often each word and phrase occurs in each class: sorted, tightly coded and immutable. The
/// same counts give the same bytes, which a model file holds as they are. The words are in memory;
/// the records may be in a file.
class CountTable {
 public:
  /// Writes and ends the record of each word of a shard.
  using WriteShard = std::function<void(Shard words, unsigned worker, RecordWriter& writer)>;

  /// Opening a record takes about as long as reading this many of its bytes.
  static constexpr std::size_t kWorkOfWord = 16;

  CountTable() = default;
  /// Opens the `directory()` and `records()` of a table. Throws ModelError if they are malformed.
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
  /// An upper bound on the number of counts that it holds.
  std::uint64_t most_cells() const {
    return records_.size() / CellFormat(words_.size(), classes_).bytes;
  }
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

  /// Calls `visit(feature)` for each that starts with a word of `shard`.
  template <class Visit>
  void for_each_feature(Shard shard, Visit visit) const {
    RecordWindow window(records_);
    RecordReader reader(window, words_.size(), classes_);
    Buffer<ClassCount> room(classes_);
    ClassCount* const counts = room.data();
    std::array<WordNumber, kLongestPhrase> path{};
    for (std::size_t word = shard.begin; word < shard.end; ++word) {
      reader.open(record(word));
      path[0] = word + 1;
      for (unsigned length = 1;;) {
        const std::uint64_t tag = reader.tag();
        counts[0] = reader.take();
        std::size_t size = counts[0].count > 0;
        bool goes_on = false;
        while ((goes_on = reader.has_cell()) && reader.tag() == tag) {
          const ClassCount next = reader.take();
          require_well_formed(size != 0 && next.class_index > counts[size - 1].class_index &&
                              next.count > 0);
          counts[size++] = next;
        }
        visit(CountedFeature({path.data(), length}, {counts, size}));
        if (!goes_on) break;
        require_well_formed(CellFormat::length_of(reader.tag()) <= length + 1);
        length = CellFormat::length_of(reader.tag());
        path[length - 1] = reader.last_word();
      }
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
