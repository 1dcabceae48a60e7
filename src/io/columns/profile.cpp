#include "io/columns/profile.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "bayesift/spelling.hpp"
#include "io/columns/numbers.hpp"
#include "io/formats/json_paths.hpp"

namespace bayesift::io {

Profile::Profile(Cells cells) {
  std::vector<std::size_t> hashes;
  std::size_t numbers = 0;
  std::size_t missing = 0;
  std::size_t digits = 0;
  std::size_t seen = 0;
  std::size_t nested = 0;
  for (std::string_view cell : cells) {
    cell = trim(cell);
    if (cell.empty()) continue;
    bytes += cell.size();
    cell = cell.substr(0, 128);
    hashes.push_back(std::hash<std::string_view>{}(cell));
    seen += cell.size();
    nested += has_nested_values(cell) ? 1 : 0;
    digits += std::ranges::count_if(cell, [](char byte) { return byte >= '0' && byte <= '9'; });
    const auto wide = std::ranges::count_if(cell, [](char byte) { return (byte & 0xF0) == 0xE0; });
    words += std::max<double>(1 + std::ranges::count(cell, ' '), wide / 2.0);
    if (cell.size() > 32) continue;
    if (const auto number = parse_number(cell, DecimalMark::point)) {
      ++(std::isnan(*number) ? missing : numbers);
      has_fractions |= !std::isnan(*number) && *number != std::floor(*number);
    }
  }
  filled = hashes.size();
  if (filled == 0) return;
  std::ranges::sort(hashes);
  distinct = std::unique(hashes.begin(), hashes.end()) - hashes.begin();
  bytes /= filled;
  words /= filled;
  is_numeric = numbers > 0 && numbers + missing == filled;
  is_nested = 2 * nested > filled;
  is_digits = is_numeric || 5 * digits > 2 * seen;
}

bool has_value(Cells cells, std::string_view value) {
  const std::string wanted = fold_case(spelled(value));
  return std::ranges::any_of(cells, [&](std::string_view cell) {
    return cell == value ||
           (cell.size() <= wanted.size() + 2 && fold_case(spelled(cell)) == wanted);
  });
}

}  // namespace bayesift::io
