#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/formats/records.hpp"

namespace bayesift::io {

/// Adds one record to `records` for the JSON value in `text`, which is followed in memory by at
/// least kJsonPadding readable bytes. An object's cells have its keys, an array's are numbered,
/// and a string is a "text".
void parse_json_record(std::string_view text, std::uint32_t line, const std::string& encoding,
                       Records& records);

constexpr std::size_t kJsonPadding = 64;

/// The items of a JSON array of strings, numbers and truth values; nothing if `text` is not one.
std::optional<std::vector<std::string>> json_items(std::string_view text);

}  // namespace bayesift::io
