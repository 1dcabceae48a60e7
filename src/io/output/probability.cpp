#include "io/output/probability.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace bayesift::io {
namespace {

/// A short cut for 0.1 to 1, where most confidences lie.
/// Returns false for any other, and so near a tie that the product's rounding could decide it.
bool append_millionths(std::string& out, double probability) {
  if (!(probability >= 0.1 && probability <= 1)) return false;
  const double scaled = probability * 1e6 + 0.5;
  const auto millionths = static_cast<std::uint32_t>(scaled);
  if (std::abs(scaled - millionths - 0.5) > 0.499999) return false;
  if (millionths == 1'000'000) {
    out += '1';
    return true;
  }
  std::array<char, 8> digits = {'0', '.'};
  char* end = std::to_chars(digits.begin() + 2, digits.end(), millionths).ptr;
  while (end[-1] == '0') --end;
  out.append(digits.data(), end - digits.data());
  return true;
}

}  // namespace

void append_probability(std::string& out, double probability) {
  if (append_millionths(out, probability)) return;
  std::array<char, 32> digits;
  // Spreadsheets and some parsers reject numbers near the least that a double can hold.
  const double shown = probability < 1e-300 ? 0 : probability;
  const auto end =
      std::to_chars(digits.begin(), digits.end(), shown, std::chars_format::general, 6);
  out.append(digits.data(), end.ptr);
}

}  // namespace bayesift::io
