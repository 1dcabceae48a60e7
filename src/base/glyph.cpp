#include "bayesift/glyph.hpp"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>

namespace bayesift {

Glyph first_glyph(std::string_view text) {
  constexpr UChar32 kSoftHyphen = 0xAD;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const auto available = static_cast<std::int32_t>(std::min<std::size_t>(text.size(), 4));
  std::int32_t end = 0;
  UChar32 character = 0;
  U8_NEXT(bytes, end, available, character);
  if (character < 0x80) return {};
  const auto size = static_cast<std::size_t>(end);
  const int jamo = u_getIntPropertyValue(character, UCHAR_HANGUL_SYLLABLE_TYPE);
  const bool joins =
      (U_GET_GC_MASK(character) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0 ||
      jamo == U_HST_VOWEL_JAMO || jamo == U_HST_TRAILING_JAMO;
  if (joins && character != kSoftHyphen) return {size, 0};
  const int width = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
  return {size, width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2U : 1U};
}

}  // namespace bayesift
