#pragma once

#include <string>
#include <vector>

#include "bayesift/input.hpp"

namespace bayesift {

/// The visible sheets of a workbook, or the tables of an archive, for a person to choose
/// InputOptions::sheet from. Any other file has none. Throws FileError and DataError.
std::vector<std::string> list_sheets(const Source& file);

}  // namespace bayesift
