#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "io/columns/roles.hpp"
#include "io/formats/records.hpp"
#include "io/request.hpp"

namespace bayesift::io {

/// Which of a table's first `rows` names its columns. Those above it are a title. Throws Unreadable
/// for labelled rows whose first could as well be data.
std::optional<std::size_t> find_header(std::span<const Cells> rows, const Request& request);

struct QualtricsHeader {
  std::size_t row;
  /// How many more rows of it follow, blank ones aside.
  std::size_t added_rows;
};
std::optional<QualtricsHeader> find_qualtrics_header(std::span<const Cells> rows);

/// How many of the sample's first rows look like more of the header, and would become classes.
std::size_t count_heading_rows(const ColumnSample& sample, std::size_t label_column);

}  // namespace bayesift::io
