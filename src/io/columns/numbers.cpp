#include "io/columns/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include "base/strings.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

constexpr std::size_t kLongestNumber = 64;
/// Spreadsheets write it for the hyphen in some locales.
constexpr std::string_view kMinusSign = "\u2212";
constexpr std::array<std::string_view, 9> kMissing = {"",     "na",   "n/a", "#n/a", "nan",
                                                      "null", "none", "?",   "-"};

std::optional<double> parse_plain(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(number)) {
    return std::nullopt;
  }
  return number;
}

std::size_t count_digits(std::string_view text) {
  return std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; }) - text.begin();
}

/// Takes a mark that groups thousands, and has three digits after it, off the start of `text`.
bool take_group_mark(std::string_view& text, char decimal) {
  const std::array<std::string_view, 5> marks = {decimal == '.' ? "," : ".", " ", "\u00A0",
                                                 "\u202F", "'"};
  for (const std::string_view mark : marks) {
    if (!text.starts_with(mark) || count_digits(text.substr(mark.size())) != 3) continue;
    text.remove_prefix(mark.size());
    return true;
  }
  return false;
}

std::optional<double> parse_with(std::string_view text, char decimal) {
  std::string plain;
  const auto take = [&](std::size_t size) {
    plain += text.substr(0, size);
    text.remove_prefix(size);
  };
  if (text.starts_with(kMinusSign)) {
    plain += '-';
    text.remove_prefix(kMinusSign.size());
  } else if (text.starts_with('-') || text.starts_with('+')) {
    take(1);
  }
  const std::size_t digits = count_digits(text);
  const bool may_be_grouped = digits >= 1 && digits <= 3 && text[0] != '0';
  take(digits);
  while (may_be_grouped && take_group_mark(text, decimal)) take(3);
  if (text.starts_with(decimal)) {
    plain += '.';
    text.remove_prefix(1);
  }
  if (text.find_first_of(".,") != std::string_view::npos) return std::nullopt;
  return parse_plain(plain.append(text));
}

}  // namespace

std::optional<double> parse_number(std::string_view cell, DecimalMark mark) {
  cell = trim(cell);
  if (mark != DecimalMark::comma) {
    if (const auto number = parse_plain(cell)) return number;
  }
  if (cell.size() > kLongestNumber) return std::nullopt;
  if (cell.size() > 1 && cell.ends_with('%') && !cell.ends_with("%%")) {
    const auto percent = parse_number(cell.substr(0, cell.size() - 1), mark);
    return percent ? std::optional(*percent / 100) : std::nullopt;
  }
  const auto with_point = parse_with(cell, '.');
  const auto with_comma = parse_with(cell, ',');
  if (with_point && with_comma && *with_point != *with_comma) {
    if (mark == DecimalMark::unknown) return std::nullopt;
    return mark == DecimalMark::comma ? with_comma : with_point;
  }
  if (with_point || with_comma) return with_point ? with_point : with_comma;
  if (cell.size() > 4 || std::ranges::find(kMissing, fold_case(cell)) == kMissing.end()) {
    return std::nullopt;
  }
  return std::numeric_limits<double>::quiet_NaN();
}

std::string number_fault(std::string_view cell, std::string_view column) {
  const bool is_ambiguous = parse_number(cell, DecimalMark::point).has_value();
  return fmt::format("{} in the column {} {}", in_quotes(cell), in_quotes(column),
                     is_ambiguous ? "could be thousands or a fraction. Write it without the comma."
                                  : "is not a number. Correct it, or leave the cell empty.");
}

DecimalMark decimal_mark_of(std::string_view cell) {
  cell = trim(cell);
  if (cell.size() > kLongestNumber) return DecimalMark::unknown;
  const bool has_point = parse_with(cell, '.').has_value();
  if (has_point == parse_with(cell, ',').has_value()) return DecimalMark::unknown;
  return has_point ? DecimalMark::point : DecimalMark::comma;
}

bool is_json_number(std::string_view text) {
  const auto take = [&](std::string_view any) {
    const bool is_there = !text.empty() && any.find(text[0]) != std::string_view::npos;
    if (is_there) text.remove_prefix(1);
    return is_there;
  };
  const auto take_digits = [&] {
    const std::size_t digits = count_digits(text);
    text.remove_prefix(digits);
    return digits > 0;
  };
  take("-");
  if (!take("0") && !take_digits()) return false;
  if (take(".") && !take_digits()) return false;
  if (take("eE")) {
    take("+-");
    if (!take_digits()) return false;
  }
  return text.empty();
}

}  // namespace bayesift::io
