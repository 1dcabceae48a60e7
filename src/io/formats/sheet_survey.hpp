#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "io/bytes/stream.hpp"

// What a sheet's cells depend on, but only the rest of the sheet tells. Each takes a pass over its
// XML, so a reader asks only when a cell calls for it.

namespace bayesift::io {

/// The column of a cell's reference: 0 for "A7", 26 for "AA7".
std::size_t column_of(std::string_view reference);

/// The cells that are merged with those above them. Rows count from 1.
class MergedCells {
 public:
  explicit MergedCells(Stream sheet);

  /// Whether the cells of `column` in the rows `upper` and `lower` are parts of one.
  bool are_joined(std::size_t column, std::size_t upper, std::size_t lower) const;

 private:
  struct Range {
    std::size_t column;
    std::size_t first_row;
    std::size_t last_row;

    std::pair<std::size_t, std::size_t> start() const { return {column, first_row}; }
  };

  void add(std::string_view tag);

  std::vector<Range> ranges_;
};

/// For each column, whether some formula in it has a result other than 0, which is what a program
/// that computes none stores.
std::vector<bool> find_computed_columns(Stream sheet);

}  // namespace bayesift::io
