#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "bayesift/input.hpp"

// How a workbook stores numbers, dates and characters.

namespace bayesift::io {

/// What a cell's format makes of its number. Formats that only round, group or add a unit are
/// ignored, so that a number keeps its digits and stays readable as one.
class NumberFormat {
 public:
  NumberFormat() = default;
  /// Takes a format code, such as "yyyy-mm-dd" or "00000".
  explicit NumberFormat(std::string_view code);
  /// One of the formats that a workbook refers to by number alone.
  static NumberFormat built_in(std::size_t id);

  /// Rewrites a stored `value` as it is to be read: 2024-01-31, 36:00:00, 25%, 00501 or 0.3.
  CellType show(std::string& value, bool counts_from_1904) const;

 private:
  enum class Kind { plain, date, duration, percent, digits };

  Kind kind_ = Kind::plain;
  std::size_t decimals_ = 0;
  /// The literal characters, with a zero byte for each digit.
  std::string pattern_;
};

/// Rewrites 2024-01-31T13:05:00.000, which a cell may store instead of a number, as `show` would.
void show_iso_date(std::string& value);

/// The number that a workbook stores for a date or a time that `show` wrote.
std::optional<double> date_serial(std::string_view text);

/// Turns each _xHHHH_, by which a workbook stores a UTF-16 unit, into its character.
void unescape(std::string& text);

/// Whether a spreadsheet might take the start of `text`, as it will be stored, for such an escape.
bool starts_like_escape(std::string_view text);

}  // namespace bayesift::io
