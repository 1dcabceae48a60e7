#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace bayesift::io {

/// What stands before the fraction in a column's numbers. It decides only "1,234" and "1.234".
enum class DecimalMark { unknown, point, comma };

/// The finite number in `cell`, which may have its thousands grouped. NaN for a cell that is empty
/// or says that it is missing, as "n/a" does.
std::optional<double> parse_number(std::string_view cell, DecimalMark mark);

/// A short cut for the usual cell, such as "-12.5": a sign, a point and up to 15 digits. These and
/// their power of ten are exact as doubles, so one partition rounds rightly. Returns whether `cell`
/// is of that form.
inline bool parse_short_decimal(std::string_view cell, double& number) {
  static constexpr std::array<double, 16> kPowers = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const bool is_negative = cell.starts_with('-');
  const char* at = cell.data() + (is_negative ? 1 : 0);
  const char* const end = cell.data() + cell.size();
  std::uint64_t digits = 0;
  const auto take_digits = [&] {
    const char* const first = at;
    for (; at != end && *at >= '0' && *at <= '9'; ++at) digits = 10 * digits + (*at - '0');
    return static_cast<std::size_t>(at - first);
  };
  const std::size_t whole = take_digits();
  if (at != end && *at == '.') ++at;
  const std::size_t decimals = take_digits();
  if (at != end || whole == 0 || whole + decimals >= kPowers.size()) return false;
  const double size = static_cast<double>(static_cast<std::int64_t>(digits)) / kPowers[decimals];
  number = is_negative ? -size : size;
  return true;
}

/// Why `cell`, of that column, is no number, and the remedy.
std::string number_fault(std::string_view cell, std::string_view column);

/// The mark that `cell` proves its column to have, if it does.
DecimalMark decimal_mark_of(std::string_view cell);

/// Whether `text` is a number by JSON's grammar.
bool is_json_number(std::string_view text);

}  // namespace bayesift::io
