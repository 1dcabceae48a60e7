#include "report/column_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/strings.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/spelling.hpp"

namespace bayesift::report {
namespace {

constexpr std::size_t kMostDaysByHour = 3;
/// The longest span, in days, that each period suits.
constexpr std::array<std::pair<Period, std::int64_t>, 3> kSpans{
    {{Period::day, 62}, {Period::week, 366}, {Period::month, 15 * 366}}};
/// A text names its group within its first so many bytes, if at all.
constexpr std::size_t kBytesSearched = 1000;
constexpr double kNoNumber = std::numeric_limits<double>::infinity();

bool is_word_byte(char byte) {
  return (byte >= 'a' && byte <= 'z') || static_cast<unsigned char>(byte) > 127;
}

char lower_ascii(char byte) { return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte; }

/// Visits the first `most` words of two letters or more in `value`, in lower case.
template <class Visit>
void for_each_name_word(std::string_view value, std::size_t most, Visit visit) {
  std::string word;
  for (std::size_t at = 0, count = 0; at <= value.size() && count < most; ++at) {
    if (at < value.size() && is_word_byte(lower_ascii(value[at]))) {
      word += lower_ascii(value[at]);
      continue;
    }
    if (word.size() >= 2) visit(count++, word);
    word.clear();
  }
}

/// A long word may run on, as "southwest" does in "@southwestair".
bool has_word(std::string_view text, std::string_view word) {
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && text[at] >= 'a' && text[at] <= 'z';
  };
  for (auto at = text.find(word); at != text.npos; at = text.find(word, at + 1)) {
    if (!is_letter(at - 1) && (word.size() > 4 || !is_letter(at + word.size()))) return true;
  }
  return false;
}

bool suggests_dates(std::string_view column) {
  const std::string name = fold_case(column);
  const auto has = [&](std::string_view part) { return name.find(part) != name.npos; };
  return name.starts_with("date") || name.ends_with("date") || name.ends_with("_at") ||
         has("timestamp") || has("created") || name == "time" || name == "day";
}

/// `folded` with each run of digits padded, so that they sort by their value.
std::string padded(const std::string& folded) {
  std::string result;
  for (std::size_t at = 0; at < folded.size();) {
    const std::size_t digits =
        std::min(folded.find_first_not_of("0123456789", at), folded.size()) - at;
    if (digits > 0 && digits < 10) result.append(10 - digits, '0');
    result.append(folded, at, std::max<std::size_t>(digits, 1));
    at += std::max<std::size_t>(digits, 1);
  }
  return result;
}

double number_in(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() && std::isfinite(number)
             ? number
             : kNoNumber;
}

/// Values with equal keys are one group.
struct SortKey {
  enum Tier { period, other, empty } tier;
  /// A period's start, a place in the year or the week, a number, or kNoNumber.
  double number;
  std::string padded = {};
  std::string folded = {};

  auto tied() const { return std::tie(tier, number, padded, folded); }
};

std::string numeric_date(const WrittenDate& date) {
  return fmt::format("{}/{}/{}", date.month, date.day, date.year);
}

}  // namespace

ColumnValues::ColumnValues(std::string name, const SummaryOptions& options)
    : name_(std::move(name)),
      every_(options.every),
      order_(options.date_order),
      numbers_are_dates_(suggests_dates(name_) ||
                         (every_ != Period::automatic && options.by.size() < 2)) {}

std::uint32_t ColumnValues::add(std::string_view value, std::string_view text) {
  const std::uint32_t number = number_of(value);
  values_[number].rows += 1;
  if (!values_[number].date) count_mentions(values_[number], text);
  return number;
}

std::uint32_t ColumnValues::number_of(std::string_view value) {
  if (const auto found = by_text_.find(value); found != by_text_.end()) return found->second;
  Value fresh{"", parse_date(value, numbers_are_dates_)};
  if (fresh.is_time()) return number_of_time(*fresh.date);
  fresh.text = value;
  values_.push_back(std::move(fresh));
  return by_text_[std::string(value)] = values_.size() - 1;
}

std::uint32_t ColumnValues::number_of_time(WrittenDate time) {
  const std::uint64_t day =
      ((time.year * 32 + time.month) * 32 + time.day) * 2 + time.may_be_swapped;
  if (days_with_times_.size() <= kMostDaysByHour) days_with_times_.insert(day);
  if (every_ != Period::hour && days_with_times_.size() > kMostDaysByHour) time.hour = 0;
  const auto [entry, is_new] = by_time_.try_emplace(day * 24 + time.hour, values_.size());
  if (is_new) values_.push_back({"", time});
  return entry->second;
}

void ColumnValues::count_mentions(Value& value, std::string_view text) {
  for_each_name_word(value.text, kNameWords, [&](std::size_t index, const std::string& word) {
    if (index == 0) {
      lower_text_.assign(text.substr(0, kBytesSearched));
      for (char& byte : lower_text_) byte = lower_ascii(byte);
    }
    value.mentions[index] += has_word(lower_text_, word);
  });
}

bool ColumnValues::holds_dates() const {
  std::uint64_t dates = 0;
  std::uint64_t others = 0;
  for (const Value& value : values_) {
    if (value.has_year()) dates += value.rows;
    if (!value.has_year() && !value.text.empty()) others += value.rows;
  }
  return dates > others;
}

DateOrder ColumnValues::date_order() const {
  // Of several examples the same one is named, whatever the order of the rows.
  const auto example = [&](auto test) {
    std::string least;
    for (const Value& value : values_) {
      if (!value.date || !value.date->may_be_swapped || !test(*value.date)) continue;
      if (std::string one = numeric_date(*value.date); least.empty() || one < least) least = one;
    }
    return least;
  };
  const std::string day_first = example([](auto& date) { return !date.fits(DateOrder::mdy); });
  const std::string month_first = example([](auto& date) { return !date.fits(DateOrder::dmy); });
  if (!day_first.empty() && !month_first.empty()) {
    throw DataError(fmt::format(
        "the column \"{}\" has the day first in {}, but the month first in {}. Write its dates in "
        "one way.",
        name_, day_first, month_first));
  }
  if (const std::string& misfit = order_ == DateOrder::dmy ? month_first : day_first;
      order_ != DateOrder::automatic && !misfit.empty()) {
    throw DataError(
        fmt::format("the column \"{}\" has the date {}, which --date-order does not fit. Leave "
                    "the option out.",
                    name_, misfit));
  }
  if (order_ != DateOrder::automatic) return order_;
  if (!day_first.empty()) return DateOrder::dmy;
  const std::string unclear = example([](auto& date) { return date.month != date.day; });
  if (!month_first.empty() || unclear.empty()) return DateOrder::mdy;
  throw DataError(
      fmt::format("the dates in the column \"{}\", such as {}, may have the day or the month "
                  "first. Give --date-order dmy or --date-order mdy.",
                  name_, unclear));
}

Period ColumnValues::period(DateOrder order) const {
  std::vector<std::pair<std::int64_t, std::uint64_t>> days;
  std::uint64_t rows = 0;
  Period finest = Period::year;
  bool are_firsts = true;
  for (const Value& value : values_) {
    if (!value.has_year()) continue;
    const std::int64_t day = period_start(value.date->hours(order), Period::day);
    days.emplace_back(day / 24, value.rows);
    rows += value.rows;
    finest = std::min(finest, value.date->precision);
    are_firsts = are_firsts && day == period_start(day, Period::month);
  }
  if (every_ != Period::automatic) return std::max(every_, finest);

  // A stray date, such as 1970 for none, should not decide the period.
  std::ranges::sort(days);
  const auto inner_end = [&](auto day) {
    for (std::uint64_t passed = day->second; passed <= rows / 100; passed += day->second) ++day;
    return day->first;
  };
  const std::int64_t span = inner_end(days.rbegin()) - inner_end(days.begin());
  const bool has_few_days =
      days_with_times_.size() <= kMostDaysByHour && std::cmp_less(span, kMostDaysByHour);
  // Spreadsheets and data frames write a day as its midnight.
  const bool has_hours = std::ranges::any_of(
      values_, [](auto& value) { return value.is_time() && value.date->hour > 0; });
  if (has_hours && has_few_days) return Period::hour;
  // A spreadsheet writes a month as its first day.
  if (are_firsts && span > 0) finest = std::max(finest, Period::month);
  for (const auto& [period, longest] : kSpans) {
    if (span <= longest) return std::max(period, finest);
  }
  return Period::year;
}

bool ColumnValues::is_named_in_texts() const {
  // A word that most values have, such as "product", names none of them.
  StringMap<std::size_t> values_with;
  StringMap<bool> distinct;
  for (const Value& value : values_) {
    if (value.text.empty() || !distinct.emplace(fold_case(value.text), true).second) continue;
    for_each_name_word(value.text, kNameWords,
                       [&](auto, const auto& word) { ++values_with[word]; });
  }
  std::uint64_t rows = 0;
  std::uint64_t named_rows = 0;
  std::size_t named_values = 0;
  for (const Value& value : values_) {
    bool is_named = false;
    for_each_name_word(value.text, kNameWords, [&](std::size_t index, const std::string& word) {
      const bool is_own = values_with[word] <= std::max<std::size_t>(distinct.size() / 2, 1);
      is_named = is_named || (is_own && 4 * value.mentions[index] >= value.rows);
    });
    rows += value.text.empty() ? 0 : value.rows;
    named_rows += is_named ? value.rows : 0;
    named_values += is_named ? 1 : 0;
  }
  return named_values > 0 && (3 * named_rows >= rows || 2 * named_values >= distinct.size());
}

ColumnGroups ColumnValues::groups() const {
  ColumnGroups result;
  const bool has_dates = holds_dates();
  const bool has_periods = has_dates || !by_time_.empty();
  const DateOrder order = has_periods ? date_order() : DateOrder::mdy;
  const Period every = has_periods ? period(order) : Period::day;
  if (has_dates) result.period = every;
  result.is_named_in_texts = !has_dates && is_named_in_texts();

  const auto all_are = [&](auto test) {
    return std::ranges::all_of(values_,
                               [&](auto& value) { return value.text.empty() || test(value); });
  };
  const bool are_months = all_are([](auto& value) { return value.date && !value.has_year(); });
  const bool are_weekdays =
      all_are([](auto& value) { return parse_weekday(value.text).has_value(); });
  const auto key_of = [&](const Value& value) -> SortKey {
    if (has_dates ? value.has_year() : value.is_time()) {
      return {SortKey::period, static_cast<double>(period_start(value.date->hours(order), every))};
    }
    if (value.text.empty()) return {SortKey::empty, 0};
    const double number = are_months     ? static_cast<double>(value.date->hours(order))
                          : are_weekdays ? parse_weekday(value.text).value_or(0)
                                         : number_in(value.text);
    const std::string folded = fold_case(spelled(value.text));
    return {SortKey::other, number, padded(folded), folded};
  };

  std::vector<SortKey> keys;
  keys.reserve(values_.size());
  for (const Value& value : values_) keys.push_back(key_of(value));
  std::vector<std::uint32_t> sorted(values_.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  // The commonest spelling of a group comes first, and names it.
  std::ranges::sort(sorted, [&](std::uint32_t a, std::uint32_t b) {
    return std::tuple_cat(keys[a].tied(), std::tie(values_[b].rows, values_[a].text)) <
           std::tuple_cat(keys[b].tied(), std::tie(values_[a].rows, values_[b].text));
  });

  result.group_of_value.resize(values_.size());
  const SortKey* last = nullptr;
  for (const std::uint32_t number : sorted) {
    const SortKey& key = keys[number];
    if (last == nullptr || key.tied() != last->tied()) {
      const bool is_period = key.tier == SortKey::period;
      const auto start = is_period ? static_cast<std::int64_t>(key.number) : 0;
      result.names.push_back(is_period ? period_name(start, every) : values_[number].text);
      result.starts.push_back(is_period ? std::optional(start) : std::nullopt);
    }
    last = &key;
    result.group_of_value[number] = result.names.size() - 1;
  }
  return result;
}

}  // namespace bayesift::report
