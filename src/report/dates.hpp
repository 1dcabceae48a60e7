#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "bayesift/summary.hpp"

/// Dates and times as people and spreadsheets write them. A time is taken as the clock showed it:
/// its zone is passed over.
namespace bayesift::report {

struct WrittenDate {
  /// The year is 0 for a date without one, such as "March" or "5 Jan".
  int year = 0;
  /// If `may_be_swapped`, these are the first and second number as written.
  int month = 1;
  int day = 1;
  int hour = 0;
  /// The shortest period that it tells.
  Period precision = Period::day;
  /// Whether it does not say which number is the day, as 3/4/2024 does not.
  bool may_be_swapped = false;

  /// Whether it is a day of the calendar if read in `order`.
  bool fits(DateOrder order) const;
  /// Returns the hours since 1970. The date must fit `order`.
  std::int64_t hours(DateOrder order) const;
};

/// With `numbers`, 20240131, Excel's day numbers, and Unix seconds and milliseconds are dates too.
std::optional<WrittenDate> parse_date(std::string_view text, bool numbers);

/// From 0 for Monday, if `text` is the English name of a day of the week, or its start.
std::optional<int> parse_weekday(std::string_view text);

/// The start of the period that holds `hours`. Weeks start on Monday.
std::int64_t period_start(std::int64_t hours, Period period);

/// "2024-01-31 13:00", "2024-01-31", "2024-01", "2024-Q1" or "2024". A week has its first day's.
std::string period_name(std::int64_t start, Period period);

}  // namespace bayesift::report
