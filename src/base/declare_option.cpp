#include "base/declare_option.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/strings.hpp"
#include "bayesift/errors.hpp"

namespace bayesift::declare {
namespace {

[[noreturn]] void refuse(std::string_view name, std::string_view value, std::string_view takes) {
  throw UsageError(fmt::format("--{} takes {}, not '{}'.", name, takes, value));
}

template <class Number>
Number parse_number(std::string_view name, std::string_view value, Number least, Number most,
                    std::string_view what) {
  Number number{};
  const char* end = value.data() + value.size();
  const auto [stop, error] = std::from_chars(value.data(), end, number);
  if (error == std::errc{} && stop == end && number >= least && number <= most) return number;
  refuse(name, value, fmt::format("{} from {} to {}", what, least, most));
}

}  // namespace

bool parse_flag(std::string_view name, std::string_view value) {
  if (value != "true" && value != "false") refuse(name, value, "true or false");
  return value == "true";
}

std::uint64_t parse_integer(std::string_view name, std::string_view value, std::uint64_t least,
                            std::uint64_t most) {
  return parse_number(name, value, least, most, "a whole number");
}

double parse_real(std::string_view name, std::string_view value, double least, double most) {
  return parse_number(name, value, least, most, "a number");
}

std::size_t parse_choice(std::string_view name, std::string_view value,
                         std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, value);
  if (found == choices.end())
    refuse(name, value, fmt::format("one of {}", fmt::join(choices, ", ")));
  return found - choices.begin();
}

std::vector<std::string> parse_list(std::string_view value) {
  std::vector<std::string> items;
  if (!value.empty()) for_each_piece(value, "\n", [&](auto item) { items.emplace_back(item); });
  return items;
}

std::string format_real(double value) { return fmt::format("{}", value); }

std::string format_list(std::span<const std::string> items) {
  return fmt::format("{}", fmt::join(items, "\n"));
}

}  // namespace bayesift::declare

namespace bayesift {

std::uint64_t parse_size(std::string_view option, std::string_view value) {
  static constexpr std::pair<std::string_view, double> kUnits[] = {
      {"", 1},         {"b", 1},    {"k", 1e3},      {"kb", 1e3},    {"kib", 0x1p10},
      {"m", 1e6},      {"mb", 1e6}, {"mib", 0x1p20}, {"g", 1e9},     {"gb", 1e9},
      {"gib", 0x1p30}, {"t", 1e12}, {"tb", 1e12},    {"tib", 0x1p40}};
  double number = 0;
  const char* end = value.data() + value.size();
  const std::string unit = fold_case(trim({std::from_chars(value.data(), end, number).ptr, end}));
  for (const auto& [name, bytes] : kUnits) {
    const double size = number * bytes;
    if (name == unit && size >= 1 && size < 0x1p63) return static_cast<std::uint64_t>(size);
  }
  declare::refuse(option, value, "a size such as 500KB, 1MB or 2GiB");
}

}  // namespace bayesift
