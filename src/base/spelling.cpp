#include "bayesift/spelling.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/strings.hpp"

namespace bayesift {
namespace {

bool are_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

/// For a number as programs write it, with one digit before the point and a sign in the exponent.
/// A code such as "12E3" is not one.
std::string_view without_exponent(std::string_view value, std::size_t first, std::string& room) {
  const std::size_t mark = value.find_first_of("+-", first);
  if (mark == value.npos || (mark != first + 2 && value[first + 1] != '.')) return value;
  double number = 0;
  const auto [stop, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  if (error != std::errc{} || stop != value.data() + value.size()) return value;
  std::array<char, 400> digits{};
  char* const end = digits.data() + digits.size();
  room.assign(digits.data(),
              std::to_chars(digits.data(), end, number + 0.0, std::chars_format::fixed).ptr);
  return room;
}

}  // namespace

std::string_view spelled(std::string_view value, std::string& room) {
  value = trim(value);
  if (value.size() < 3) return value;
  if (value.back() > '9') {
    if (value == "True" || value == "TRUE") return "true";
    return value == "False" || value == "FALSE" ? "false" : value;
  }
  const std::size_t first = value[0] == '-' ? 1 : 0;
  if (!are_digits(value.substr(first, 1))) return value;
  const std::size_t point = value.find_last_not_of('0');
  if (point == value.npos || point + 1 == value.size() || value[point] != '.') {
    return without_exponent(value, first, room);
  }
  const std::string_view whole = value.substr(first, point - first);
  if (whole == "0") return whole;
  return are_digits(whole) && whole[0] != '0' ? value.substr(0, point) : value;
}

}  // namespace bayesift
