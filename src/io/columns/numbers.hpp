#pragma once

#include <optional>
#include <string_view>

namespace bayesift::io {

/// What stands before the fraction in a column's numbers. It decides only "1,234" and "1.234".
enum class DecimalMark { unknown, point, comma };

/// The finite number in `cell`, which may have its thousands grouped. NaN for a cell that is empty
/// or says that it is missing, as "n/a" does.
std::optional<double> parse_number(std::string_view cell, DecimalMark mark);

/// The mark that `cell` proves its column to have, if it does.
DecimalMark decimal_mark_of(std::string_view cell);

/// Whether `text` is a number by JSON's grammar.
bool is_json_number(std::string_view text);

}  // namespace bayesift::io
