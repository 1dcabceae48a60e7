#pragma once

#include <string>
#include <string_view>

#include "io/formats/records.hpp"

namespace bayesift::io {

/// Adds one record to `records` for the JSON value in `text`, which is followed in memory by at
/// least kJsonPadding readable bytes. An object's cells have its keys, an array's are numbered,
/// and a string is a "text".
void parse_json_record(std::string_view text, std::uint32_t line, const std::string& encoding,
                       Records& records);

constexpr std::size_t kJsonPadding = 64;

}  // namespace bayesift::io
