#include "report/dates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <utility>

#include "base/strings.hpp"

namespace bayesift::report {
namespace {

namespace chrono = std::chrono;

constexpr std::size_t kLongestDate = 80;
constexpr int kFirstYear = 1800;
constexpr int kLastYear = 2199;
/// Years of two digits below this are of this century, as POSIX has it.
constexpr int kPivotYear = 69;

/// The months are in English, German, French, Spanish, Portuguese, Italian and Dutch.
constexpr std::array<std::string_view, 84> kMonths{
    "january",   "february",  "march",      "april",     "may",       "june",      "july",
    "august",    "september", "october",    "november",  "december",  "januar",    "februar",
    "märz",      "april",     "mai",        "juni",      "juli",      "august",    "september",
    "oktober",   "november",  "dezember",   "janvier",   "février",   "mars",      "avril",
    "mai",       "juin",      "juillet",    "août",      "septembre", "octobre",   "novembre",
    "décembre",  "enero",     "febrero",    "marzo",     "abril",     "mayo",      "junio",
    "julio",     "agosto",    "septiembre", "octubre",   "noviembre", "diciembre", "janeiro",
    "fevereiro", "março",     "abril",      "maio",      "junho",     "julho",     "agosto",
    "setembro",  "outubro",   "novembro",   "dezembro",  "gennaio",   "febbraio",  "marzo",
    "aprile",    "maggio",    "giugno",     "luglio",    "agosto",    "settembre", "ottobre",
    "novembre",  "dicembre",  "januari",    "februari",  "maart",     "april",     "mei",
    "juni",      "juli",      "augustus",   "september", "oktober",   "november",  "december"};
constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};
constexpr std::array<std::string_view, 12> kFillers{"t",  "st", "nd", "rd", "th", "of",
                                                    "at", "de", "um", "à",  "er", "m"};
constexpr std::array<std::string_view, 6> kUnits{"年", "月", "日", "년", "월", "일"};
constexpr std::array<std::string_view, 4> kMornings{"am", "a", "上午", "오전"};
constexpr std::array<std::string_view, 4> kAfternoons{"pm", "p", "下午", "오후"};

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_capital(char byte) { return byte >= 'A' && byte <= 'Z'; }
bool is_letter(char byte) {
  return is_capital(byte) || (byte >= 'a' && byte <= 'z') || static_cast<unsigned char>(byte) > 127;
}

std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& byte : lower) {
    if (static_cast<unsigned char>(byte) > 127) return fold_case(word);
    if (is_capital(byte)) byte += 'a' - 'A';
  }
  return lower;
}

/// The first of `names` that starts with the three or more letters of `word`.
std::optional<int> find_name(std::span<const std::string_view> names, std::string_view word) {
  if (word.size() < 3) return std::nullopt;
  const auto found = std::ranges::find_if(names, [&](auto name) { return name.starts_with(word); });
  return found == names.end() ? std::nullopt : std::optional<int>(found - names.begin());
}

bool is_among(std::span<const std::string_view> words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

chrono::year_month_day calendar_day(const WrittenDate& date, DateOrder order) {
  const bool swapped = date.may_be_swapped && order == DateOrder::dmy;
  // A date without a year may be the 29th of February.
  return chrono::year(date.year == 0 ? 2000 : date.year) / (swapped ? date.day : date.month) /
         (swapped ? date.month : date.day);
}

chrono::sys_days day_of(std::int64_t hours) {
  return chrono::sys_days(chrono::floor<chrono::days>(chrono::hours(hours)));
}

std::int64_t hours_of(chrono::sys_days day) {
  return std::int64_t{24} * day.time_since_epoch().count();
}

WrittenDate date_at(std::int64_t hours, Period precision) {
  const chrono::year_month_day day(day_of(hours));
  return {static_cast<int>(day.year()), static_cast<int>(static_cast<unsigned>(day.month())),
          static_cast<int>(static_cast<unsigned>(day.day())),
          static_cast<int>(hours - hours_of(day)), precision};
}

std::optional<WrittenDate> date_of_number(double number) {
  constexpr double kExcelDayOf1970 = 25569;
  const auto within = [&](double low, double high) { return number >= low && number < high; };
  if (within(kExcelDayOf1970, 3 * kExcelDayOf1970)) {
    const double seconds = std::round((number - kExcelDayOf1970) * 86400);
    return date_at(std::llround(seconds) / 3600,
                   number == std::floor(number) ? Period::day : Period::hour);
  }
  if (within(1e4 * kFirstYear, 1e4 * kLastYear)) {
    const auto digits = static_cast<int>(number);
    return WrittenDate{digits / 10000, digits / 100 % 100, digits % 100};
  }
  if (within(3e8, 4e9)) return date_at(static_cast<std::int64_t>(number / 3600), Period::hour);
  if (within(3e11, 4e12)) return date_at(static_cast<std::int64_t>(number / 3.6e6), Period::hour);
  return std::nullopt;
}

/// Takes a text apart into numbers, a month's name and a time, and then decides what they mean.
class DateParser {
 public:
  explicit DateParser(std::string_view text) : rest_(text) {}

  std::optional<WrittenDate> parse() {
    // What follows a time in brackets is the name of its zone.
    while (!rest_.empty() && !(hour_ && rest_[0] == '(')) {
      const bool is_good = is_digit(rest_[0])    ? read_number()
                           : is_letter(rest_[0]) ? read_word()
                                                 : read_mark();
      if (!is_good) return std::nullopt;
    }
    std::optional<WrittenDate> date = quarter_ ? with_quarter() : month_ ? with_name() : numeric();
    if (!date || !hour_) return date;
    if (*hour_ > 24 || date->precision != Period::day) return std::nullopt;
    date->hour = half_day_ ? *hour_ % 12 + *half_day_ : std::min(*hour_, 23);
    date->precision = Period::hour;
    return date;
  }

 private:
  struct Number {
    int value;
    std::size_t digits;
    /// The last mark before it other than a space, or a space.
    char mark;
  };

  template <class Test>
  std::string_view take_while(Test test) {
    const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, test));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// Whether "am" or "pm" comes next.
  bool is_before_half_day() const {
    const std::string_view next = rest_.substr(rest_.starts_with(' '), 2);
    return next == "am" || next == "pm" || next == "AM" || next == "PM";
  }

  bool read_number() {
    const std::string_view digits = take_while(is_digit);
    const char mark = std::exchange(mark_, ' ');
    const auto skip_clock = [&] {
      take_while([](char byte) { return is_digit(byte) || byte == ':' || byte == '.'; });
    };
    if (hour_ && (mark == '+' || (count_ >= 2 && mark == '-' && follows_time_))) {
      skip_clock();
      return true;
    }
    int value = 0;
    if (digits.size() > 4) return false;
    for (const char digit : digits) value = 10 * value + (digit - '0');
    if (!hour_ && (rest_.starts_with(':') || is_before_half_day())) {
      hour_ = value;
      follows_time_ = true;
      skip_clock();
      return true;
    }
    follows_time_ = false;
    if (count_ == numbers_.size()) return false;
    numbers_[count_++] = {value, digits.size(), mark};
    return true;
  }

  bool read_word() {
    const std::string_view written = take_while(is_letter);
    if (written == "T" || written == "Z") return true;
    const std::string word = lower_case(written);
    if (is_among(kMornings, word) || is_among(kAfternoons, word)) {
      half_day_ = is_among(kMornings, word) ? 0 : 12;
      return true;
    }
    if (word == "q" && !rest_.empty() && rest_[0] >= '1' && rest_[0] <= '4') {
      quarter_ = rest_[0] - '0';
      rest_.remove_prefix(1);
      return true;
    }
    if (is_among(kUnits, word)) {
      mark_ = '/';
      return true;
    }
    if (const auto month = find_name(kMonths, word); month && !month_) {
      month_ = *month % 12 + 1;
      month_is_first_ = count_ == 0;
      return true;
    }
    const bool is_zone = hour_ && word.size() <= 5 && std::ranges::all_of(written, is_capital);
    return is_zone || is_among(kFillers, word) || find_name(kWeekdays, word).has_value();
  }

  bool read_mark() {
    const char mark = rest_[0];
    rest_.remove_prefix(1);
    if (mark != ' ') mark_ = mark;
    return std::string_view(" /-.,'+").find(mark) != std::string_view::npos;
  }

  static std::optional<WrittenDate> dated(const Number& year, WrittenDate date) {
    date.year = year.value + (year.digits != 2 ? 0 : year.value < kPivotYear ? 2000 : 1900);
    if (date.year < kFirstYear || date.year > kLastYear) return std::nullopt;
    return date;
  }

  std::optional<WrittenDate> with_quarter() const {
    if (count_ != 1 || month_) return std::nullopt;
    return dated(numbers_[0], {.month = 3 * *quarter_ - 2, .precision = Period::quarter});
  }

  std::optional<WrittenDate> with_name() const {
    const auto& [first, second, third] = numbers_;
    const WrittenDate month{.month = *month_, .precision = Period::month};
    if (count_ == 0) return month;
    if (count_ == 1) {
      // Excel shows a month as Jan-24, and a day as 24-Jan.
      const bool is_year =
          first.digits == 4 || (month_is_first_ && first.mark != ' ' && first.mark != '.');
      return is_year ? dated(first, month) : WrittenDate{.month = *month_, .day = first.value};
    }
    if (count_ == 3) return std::nullopt;
    return first.digits == 4 ? dated(first, {.month = *month_, .day = second.value})
                             : dated(second, {.month = *month_, .day = first.value});
  }

  std::optional<WrittenDate> numeric() const {
    const auto& [first, second, third] = numbers_;
    if (count_ < 2 || (second.mark != '/' && second.mark != '-' && second.mark != '.')) {
      return std::nullopt;
    }
    const bool has_dots = second.mark == '.';
    if (count_ == 2) {
      if (has_dots || (first.digits == 4) == (second.digits == 4)) return std::nullopt;
      const auto& [year, month] =
          first.digits == 4 ? std::pair(first, second) : std::pair(second, first);
      return dated(year, {.month = month.value, .precision = Period::month});
    }
    if (third.mark != second.mark) return std::nullopt;
    if (first.digits == 4) return dated(first, {.month = second.value, .day = third.value});
    if (!has_dots) {
      return dated(third, {.month = first.value, .day = second.value, .may_be_swapped = true});
    }
    // Where dates have dots, the day is first. 4.2.10 is a version.
    if (third.digits == 2 && (first.digits != 2 || second.digits != 2)) return std::nullopt;
    return dated(third, {.month = second.value, .day = first.value});
  }

  std::string_view rest_;
  char mark_ = ' ';
  std::array<Number, 3> numbers_{};
  std::size_t count_ = 0;
  std::optional<int> month_;
  bool month_is_first_ = false;
  std::optional<int> quarter_;
  std::optional<int> hour_;
  /// Whether no number has come since the time, so that one after a dash is an offset from UTC.
  bool follows_time_ = false;
  /// The hours to add: 0 for a.m. and 12 for p.m.
  std::optional<int> half_day_;
};

}  // namespace

bool WrittenDate::fits(DateOrder order) const {
  return month <= 31 && day <= 31 && calendar_day(*this, order).ok();
}

std::int64_t WrittenDate::hours(DateOrder order) const {
  return hours_of(calendar_day(*this, order)) + hour;
}

std::optional<WrittenDate> parse_date(std::string_view text, bool numbers) {
  if (text.size() > kLongestDate) return std::nullopt;
  double number = 0;
  const char* const end = text.data() + text.size();
  const bool is_number = numbers && std::from_chars(text.data(), end, number).ptr == end;
  const auto date = is_number ? date_of_number(number) : DateParser(text).parse();
  return date && (date->fits(DateOrder::mdy) || date->fits(DateOrder::dmy)) ? date : std::nullopt;
}

std::optional<int> parse_weekday(std::string_view text) {
  return find_name(kWeekdays, lower_case(text));
}

std::int64_t period_start(std::int64_t hours, Period period) {
  if (period == Period::hour) return hours;
  const chrono::sys_days day = day_of(hours);
  if (period == Period::week) return hours_of(day - (chrono::weekday(day) - chrono::Monday));
  if (period == Period::day) return hours_of(day);
  const int months = period == Period::year ? 12 : period == Period::quarter ? 3 : 1;
  const WrittenDate date = date_at(hours, period);
  return WrittenDate{date.year, date.month - (date.month - 1) % months}.hours(DateOrder::mdy);
}

std::string period_name(std::int64_t start, Period period) {
  const WrittenDate date = date_at(start, period);
  if (period == Period::year) return std::to_string(date.year);
  if (period == Period::quarter) return fmt::format("{}-Q{}", date.year, (date.month + 2) / 3);
  if (period == Period::month) return fmt::format("{}-{:02}", date.year, date.month);
  const std::string day = fmt::format("{}-{:02}-{:02}", date.year, date.month, date.day);
  return period == Period::hour ? fmt::format("{} {:02}:00", day, date.hour) : day;
}

}  // namespace bayesift::report
