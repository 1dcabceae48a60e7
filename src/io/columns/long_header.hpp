#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "io/columns/roles.hpp"

// Headers that go on below the row of names, as survey tools write them.
namespace bayesift::io {

struct QualtricsHeader {
  std::size_t row;
  /// How many more rows of it follow, blank ones aside.
  std::size_t added_rows;
};
std::optional<QualtricsHeader> find_qualtrics_header(std::span<const Cells> rows);

/// How many of the sample's first rows look like more of the header, and would become classes.
std::size_t count_heading_rows(const ColumnSample& sample, std::size_t label_column);

}  // namespace bayesift::io
