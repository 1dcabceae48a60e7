#include "base/strings.hpp"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>

namespace bayesift {

std::string_view trim_by_unicode(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::int32_t begin = 0;
  auto end = static_cast<std::int32_t>(text.size());
  UChar32 character = 0;
  while (begin < end && !is_visible_ascii(text[begin])) {
    std::int32_t next = begin;
    U8_NEXT_OR_FFFD(bytes, next, end, character);
    if (!u_isUWhiteSpace(character)) break;
    begin = next;
  }
  while (begin < end && !is_visible_ascii(text[end - 1])) {
    std::int32_t previous = end;
    U8_PREV_OR_FFFD(bytes, begin, previous, character);
    if (!u_isUWhiteSpace(character)) break;
    end = previous;
  }
  return text.substr(begin, end - begin);
}

std::size_t character_start(std::string_view text, std::size_t offset) {
  if (offset >= text.size()) return text.size();
  while (offset > 0 && (text[offset] & 0xC0) == 0x80) --offset;
  return offset;
}

std::string fold_case(std::string_view text) {
  std::string folded;
  icu::StringByteSink<std::string> sink(&folded);
  UErrorCode status = U_ZERO_ERROR;
  const icu::StringPiece piece(text.data(), static_cast<std::int32_t>(text.size()));
  if (std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; })) {
    icu::CaseMap::utf8Fold(0, piece, sink, nullptr, status);
  } else {
    icu::Normalizer2::getNFKCCasefoldInstance(status)->normalizeUTF8(0, piece, sink, nullptr,
                                                                     status);
  }
  return folded;
}

}  // namespace bayesift
