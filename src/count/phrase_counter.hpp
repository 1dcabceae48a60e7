#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bayesift/options.hpp"
#include "count/count_table.hpp"

namespace bayesift {

struct WeightedRow {
  std::span<const std::uint32_t> tokens;
  std::span<const std::uint32_t> classes;
  double weight;
};

/// Rows that number their words alike, and that one thread goes through.
struct RowRun {
  Buffer<WeightedRow> rows;
  /// The numbers of their words are below this.
  std::size_t vocabulary;
  /// Their number for each word of the table, or KeyNumbers::kAbsent where they lack the word.
  std::span<const std::uint32_t> own_number;
  /// If this is set, it holds their tokens, and is freed as soon as those have been read.
  Buffer<std::uint32_t>* spent_tokens = nullptr;
};

struct PhraseRules {
  std::size_t classes;
  const Options& options;
  MemoryAllowance allowance;
  /// A phrase that occurs just once, in a row of lower weight than this, is left out of the table,
  /// though CountTable::phrases includes it.
  double lone_floor = 0;
};

/// Counts words and phrases. Each token goes into the bin of its word, as one integer that holds
/// the words after it and its row; sorting a bin then lays its phrases out in record order. Every
/// one of `words` must occur. The bins lie in `room`, which grows if it is too small. The rows of
/// the `runs` are used up.
CountTable count_phrases(std::span<RowRun> runs, WordList words, const PhraseRules& rules,
                         Buffer<char>& room, const Execution& execution);

}  // namespace bayesift
