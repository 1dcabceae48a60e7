#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "io/request.hpp"

namespace bayesift::io {

/// Where the records of a JSON document are. With neither member, they stand one after another.
struct JsonLayout {
  /// Where the array of records opens.
  std::size_t array = std::string_view::npos;
  /// For a table that is not stored as records: appends the next row to a string as a JSON object,
  /// or returns false. It throws Unreadable if the parts of the table do not fit each other.
  std::function<bool(std::string&)> append_record = {};
};

/// Throws Unreadable if there are several tables and `request` names none. The layout points into
/// `document`.
JsonLayout find_json_layout(std::string_view document, const Request& request);

}  // namespace bayesift::io
