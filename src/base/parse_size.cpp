#include <fmt/core.h>

#include <charconv>
#include <utility>

#include "base/strings.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/option_spec.hpp"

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
  throw UsageError(
      fmt::format("--{} takes a size such as 500KB, 1MB or 2GiB, not '{}'.", option, value));
}

}  // namespace bayesift
