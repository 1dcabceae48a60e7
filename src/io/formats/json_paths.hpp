#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.hpp"

// A path names a value inside JSON by its keys and indices, with points between them, as in
// "annotations.0.label". For an index, "*" gathers the values of all the items into an array.
namespace bayesift::io {

/// The JSON text of the value at `path` in `json`.
std::optional<std::string_view> find_nested(std::string_view json, std::string_view path,
                                            Arena& arena);

/// Whether `cell` is JSON that has keys in it.
bool has_nested_values(std::string_view cell);

/// The paths of the first few values in `json` that hold no object, for a person to choose from.
std::vector<std::string> nested_paths(std::string_view json);

/// The JSON text of a value as a cell: a string without its quotes, and null empty.
std::string_view json_as_cell(std::string_view value, Arena& arena);

}  // namespace bayesift::io
