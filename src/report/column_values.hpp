#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/string_map.hpp"
#include "bayesift/summary.hpp"
#include "report/dates.hpp"

namespace bayesift::report {

/// The groups of one column, in their order.
struct ColumnGroups {
  std::vector<std::string> names;
  /// For each group that is a period, its start in hours since 1970.
  std::vector<std::optional<std::int64_t>> starts;
  /// The group of each number that ColumnValues::add gave.
  std::vector<std::uint32_t> group_of_value;
  /// There is a period only if the column holds dates.
  std::optional<Period> period;
  /// Whether the rows' texts often name their group, as reviews do their brand.
  bool is_named_in_texts = false;
};

/// Numbers the values of a column to split by as they come, and decides at the end what they are.
class ColumnValues {
 public:
  ColumnValues(std::string name, const SummaryOptions& options);

  /// The number of the trimmed `value`, for a row with `text`.
  std::uint32_t add(std::string_view value, std::string_view text);

  /// Throws DataError if it is not clear which number of a date is the day.
  ColumnGroups groups() const;

 private:
  /// So many words of a value are looked for in the texts.
  static constexpr std::size_t kNameWords = 3;

  struct Value {
    /// Empty for a time of day: those are kept only by the hour or the day.
    std::string text;
    std::optional<WrittenDate> date;
    std::uint64_t rows = 0;
    /// For each of its first words, the rows whose text has it.
    std::array<std::uint64_t, kNameWords> mentions{};

    bool has_year() const { return date && date->year != 0; }
    bool is_time() const { return has_year() && date->precision == Period::hour; }
  };

  std::uint32_t number_of(std::string_view value);
  std::uint32_t number_of_time(WrittenDate time);
  void count_mentions(Value& value, std::string_view text);

  bool holds_dates() const;
  DateOrder date_order() const;
  Period period(DateOrder order) const;
  bool is_named_in_texts() const;

  std::string name_;
  Period every_;
  DateOrder order_;
  bool numbers_are_dates_;

  std::vector<Value> values_;
  StringMap<std::uint32_t> by_text_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> by_time_;
  /// The first few days that have times. Once there are too many to show by the hour, hours go.
  boost::unordered_flat_set<std::uint64_t> days_with_times_;
  std::string lower_text_;
};

}  // namespace bayesift::report
