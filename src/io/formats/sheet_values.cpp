#include "io/formats/sheet_values.hpp"

#include <fmt/core.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdint>

namespace bayesift::io {
namespace {

using namespace std::chrono;

/// Day 0 for the days from March 1900 on. Excel counts a 29 February before that.
constexpr sys_days kOrigin = 1899y / 12 / 30;
constexpr double kFirstOfMarch1900 = 61;
constexpr double kEndOfYear9999 = 2'958'466;
constexpr double kSecondsInDay = 86'400;
constexpr std::size_t kLongestFormat = 255;
constexpr std::size_t kEscapeBytes = 7;

bool has_any(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != text.npos;
}

std::string clock_text(seconds time) {
  const hh_mm_ss clock(time);
  return fmt::format("{:02}:{:02}:{:02}", clock.hours().count(), clock.minutes().count(),
                     clock.seconds().count());
}

seconds to_seconds(double serial) { return seconds(std::llround(serial * kSecondsInDay)); }

std::string date_text(double serial, bool counts_from_1904) {
  if (serial < 1) return clock_text(to_seconds(serial));
  const sys_days origin = counts_from_1904 ? sys_days(1904y / 1 / 1)
                                           : kOrigin + days(serial < kFirstOfMarch1900 - 1 ? 1 : 0);
  const auto moment = origin + to_seconds(serial);
  const year_month_day date(floor<days>(moment));
  const seconds time = moment - floor<days>(moment);
  return fmt::format("{}-{:02}-{:02}{}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     time == 0s ? "" : fmt::format(" {}", clock_text(time)));
}

/// Fills the pattern from the right. Digits that are left over go before its first one.
std::string fill_digits(std::string pattern, std::string digits) {
  std::size_t first = 0;
  for (std::size_t at = pattern.size(); at-- > 0;) {
    if (pattern[at] != '\0') continue;
    pattern[at] = digits.empty() ? '0' : digits.back();
    if (!digits.empty()) digits.pop_back();
    first = at;
  }
  return pattern.insert(first, digits);
}

/// Takes three numbers with `separator` between them off the start of `text`.
std::optional<std::array<int, 3>> take_three(std::string_view& text, char separator) {
  std::array<int, 3> numbers{};
  std::string_view rest = text;
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    if (index > 0 && !rest.starts_with(separator)) return std::nullopt;
    rest.remove_prefix(index > 0 ? 1 : 0);
    const auto read = std::from_chars(rest.data(), rest.data() + rest.size(), numbers.at(index));
    if (read.ec != std::errc{}) return std::nullopt;
    rest.remove_prefix(read.ptr - rest.data());
  }
  text = rest;
  return numbers;
}

std::optional<UChar32> escaped_unit(std::string_view text) {
  std::uint16_t unit = 0;
  const bool is_escape = text.starts_with("_x") && text.size() >= kEscapeBytes && text[6] == '_' &&
                         std::from_chars(&text[2], &text[6], unit, 16).ptr == &text[6];
  return is_escape ? std::optional<UChar32>(unit) : std::nullopt;
}

}  // namespace

NumberFormat::NumberFormat(std::string_view code) {
  // The first section is that of positive numbers. `signs` are its characters that are not literal.
  std::string signs;
  bool has_elapsed_time = false;
  code = code.size() > kLongestFormat ? "" : code;
  for (std::size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
    const char sign = code[at];
    if (sign == '"' || sign == '[') {
      const std::size_t end = std::min(code.find(sign == '"' ? '"' : ']', at + 1), code.size());
      const std::string_view inside = code.substr(at + 1, end - at - 1);
      if (sign == '"') pattern_ += inside;
      has_elapsed_time |= sign == '[' && inside.find_first_not_of("hHmMsS") == inside.npos;
      at = end;
    } else if (sign == '\\' || sign == '_' || sign == '*') {
      if (sign == '\\') pattern_ += code.substr(at + 1, 1);
      while (++at + 1 < code.size() && sign != '\\' && U8_IS_TRAIL(code[at + 1])) {
      }
    } else {
      signs += sign;
      pattern_ += sign == '0' ? '\0' : sign;
    }
  }
  if (has_elapsed_time) {
    kind_ = Kind::duration;
  } else if (has_any(signs, "yYdDhHsS") || (has_any(signs, "mM") && !has_any(signs, "0#"))) {
    kind_ = Kind::date;
  } else if (has_any(signs, "%")) {
    kind_ = Kind::percent;
    const std::string_view fraction =
        std::string_view(signs).substr(std::min(signs.find('.'), signs.size()));
    decimals_ = std::ranges::count(fraction, '0') + std::ranges::count(fraction, '#');
  } else if (std::ranges::count(signs, '0') > 1 && !has_any(signs, ".,#?/eE@")) {
    kind_ = Kind::digits;
  }
}

NumberFormat NumberFormat::built_in(std::size_t id) {
  if (id == 9 || id == 67) return NumberFormat("0%");
  if (id == 10 || id == 68) return NumberFormat("0.00%");
  if (id == 46 || id == 79) return NumberFormat("[h]:mm:ss");
  // The later ones are those of East Asian and Thai versions.
  const bool is_date = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || id == 45 || id == 47 ||
                       (id >= 50 && id <= 58) || (id >= 71 && id <= 81);
  return is_date ? NumberFormat("d") : NumberFormat();
}

CellType NumberFormat::show(std::string& value, bool counts_from_1904) const {
  const bool is_whole = value.find_first_not_of("0123456789") == value.npos;
  if (is_whole && kind_ == Kind::plain) return CellType::number;
  double number = 0;
  const char* const end = value.data() + value.size();
  const auto read = std::from_chars(value.data(), end, number);
  if (read.ptr != end || read.ec != std::errc{} || !std::isfinite(number)) return CellType::string;

  if ((kind_ == Kind::date || kind_ == Kind::duration) && number >= 0 && number < kEndOfYear9999) {
    value =
        kind_ == Kind::date ? date_text(number, counts_from_1904) : clock_text(to_seconds(number));
    return CellType::date;
  }
  // A spreadsheet shows 15 digits; the rest is the noise of binary fractions.
  if (kind_ == Kind::percent) {
    const double scale = std::pow(10.0, std::min<std::size_t>(decimals_, 15));
    const double shown = std::round(number * 100 * scale * (1 + 1e-15)) / scale + 0.0;
    value = fmt::format("{:.{}f}%", shown, decimals_);
    return CellType::string;
  }
  if (!is_whole) value = fmt::format("{:.15g}", number);
  if (kind_ != Kind::digits || value.find_first_not_of("0123456789") != value.npos) {
    return CellType::number;
  }
  value = fill_digits(pattern_, value);
  return CellType::string;
}

void show_iso_date(std::string& value) {
  value.resize(std::min(value.find_first_of(".Z"), value.size()));
  if (value.ends_with("T00:00:00")) value.resize(value.find('T'));
  if (value.starts_with('T')) value.erase(0, 1);
  std::ranges::replace(value, 'T', ' ');
}

std::optional<double> date_serial(std::string_view text) {
  double serial = 0;
  if (const auto day = take_three(text, '-')) {
    const year_month_day date = year((*day)[0]) / (*day)[1] / (*day)[2];
    if (!date.ok()) return std::nullopt;
    serial = (sys_days(date) - kOrigin).count();
    if (serial < kFirstOfMarch1900) return std::nullopt;
    if (text.empty()) return serial;
    text.remove_prefix(1);
  }
  const auto time = take_three(text, ':');
  if (!time || !text.empty()) return std::nullopt;
  return serial + (3600.0 * (*time)[0] + 60.0 * (*time)[1] + (*time)[2]) / kSecondsInDay;
}

void unescape(std::string& text) {
  if (text.find("_x") == text.npos) return;
  std::string plain;
  for (std::string_view rest = text; !rest.empty();) {
    std::optional<UChar32> character = escaped_unit(rest);
    if (!character) {
      plain += rest[0];
      rest.remove_prefix(1);
      continue;
    }
    rest.remove_prefix(kEscapeBytes);
    if (const UChar32 next = escaped_unit(rest).value_or(0);
        U16_IS_LEAD(*character) && U16_IS_TRAIL(next)) {
      character = U16_GET_SUPPLEMENTARY(*character, next);
      rest.remove_prefix(kEscapeBytes);
    }
    std::array<char, U8_MAX_LENGTH> bytes{};
    std::size_t size = 0;
    U8_APPEND_UNSAFE(bytes, size, U_IS_SURROGATE(*character) ? 0xFFFD : *character);
    plain.append(bytes.data(), size);
  }
  text = std::move(plain);
}

bool starts_like_escape(std::string_view text) {
  if (!text.starts_with("_x")) return false;
  // LibreOffice also takes fewer digits. A character that is itself escaped supplies the last "_".
  const std::size_t end =
      text.substr(0, kEscapeBytes).find_first_not_of("0123456789abcdefABCDEF", 2);
  if (end == 2 || end == text.npos) return false;
  const auto next = static_cast<std::uint8_t>(text[end]);
  return next == '_' || next < ' ' || next == 0xEF;
}

}  // namespace bayesift::io
