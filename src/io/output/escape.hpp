#pragma once

#include <string>
#include <string_view>

namespace bayesift::io {

/// Appends `guard` and `text` as one cell of delimited text, in quotes if need be. Unless it is
/// `raw`, a cell that a spreadsheet might split at another delimiter is quoted too.
void append_quoted(std::string& out, std::string_view guard, std::string_view text, char delimiter,
                   bool raw);

}  // namespace bayesift::io
