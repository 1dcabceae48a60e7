#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "count/count_table.hpp"

namespace bayesift {

/// Tables whose records are to be added up, and how their words and classes stand in the result.
struct MergePlan {
  static constexpr std::uint32_t kGone = UINT32_MAX;

  struct Source {
    const CountTable* table;
    /// It is 1 for a table that is added, and -1 for one that is subtracted.
    double sign;
    /// The index of each of its classes among those of all sources.
    std::vector<std::uint32_t> class_index = {};
    /// The place of each of its words in `words`.
    Buffer<std::uint32_t> places = {};
  };

  std::vector<Source> sources;
  unsigned longest_phrase;
  /// For each class of any source, its index in the result, or kGone.
  std::vector<std::uint32_t> class_indices;
  /// The words of all sources. If no word can drop out, the merged table takes this list over, and
  /// only `word_count` is left.
  WordList words = WordList();
  std::size_t word_count = 0;
  /// For each of `words`, its number in the result, or 0 if it is gone. Empty if none can go.
  Buffer<WordNumber> numbers = {};
};

/// Adds up the records of one word at a time. Throws DataError if a count goes below zero. One for
/// each thread; its plan must outlive it.
class RecordMerger {
 public:
  static std::unique_ptr<RecordMerger> of(const MergePlan& plan);
  virtual ~RecordMerger() = default;

  /// Opens the records of the word at `place` in the plan, and returns the counts of the word
  /// itself. It is quickest to go up word by word.
  virtual std::span<const ClassCount> open(std::size_t place) = 0;

  /// Merges the phrases of the open records. Without a writer, none may be left.
  virtual void merge_phrases(RecordWriter* writer) = 0;
};

}  // namespace bayesift
