#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "io/formats/records.hpp"
#include "io/request.hpp"

namespace bayesift::io {

/// Which of a table's first `rows` names its columns. Those above it are a title. Throws Unreadable
/// for labelled rows whose first could as well be data.
std::optional<std::size_t> find_header(std::span<const Cells> rows, const Request& request);

}  // namespace bayesift::io
