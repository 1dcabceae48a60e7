#pragma once

#include <cstdint>
#include <span>

#include "count/learned_rows.hpp"

namespace bayesift {

/// Kept rows, arranged so that copies and near-copies stand together. A group is held out as one.
struct RowGroups {
  /// The rows of each group's shortest ordinary text come first in it. The groups go by the hash of
  /// that text, so any stretch of them is a fair sample. Rows that can never be held out come last.
  Buffer<CountedRow> rows;
  /// Group `g` is the rows from `starts[g]` up to `starts[g + 1]`.
  Buffer<std::uint32_t> starts = {0};
  /// How many independent rows they all amount to.
  double witnesses = 0;

  std::size_t size() const { return starts.size() - 1; }
  std::span<const CountedRow> operator[](std::size_t group) const {
    return {rows.data() + starts[group], rows.data() + starts[group + 1]};
  }
};

/// Groups the rows of `kept`, as its corrections leave them. The rows of a group of `n` share the
/// weight of log2(n) rows, or of one. Rows without words are alike by chance, so each keeps its
/// weight.
RowGroups group_rows(const KeptRows& kept, const Options& options, const Execution& execution);

}  // namespace bayesift
