#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace bayesift {

/// For each byte, the places of its set bits.
alignas(32) inline constexpr auto kSetBits = [] {
  std::array<std::array<std::uint32_t, 8>, 256> table{};
  for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
    std::size_t count = 0;
    for (std::uint32_t place = 0; place < 8; ++place) {
      if ((byte >> place & 1) != 0) table[byte][count++] = place;
    }
  }
  return table;
}();

}  // namespace bayesift
