#pragma once

#include <unicode/utf8.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace bayesift {

/// A Unicode code point, or a negative number for bytes that are not UTF-8.
using CodePoint = std::int32_t;

/// Reads the character that starts at `at`, and moves `at` past it.
inline CodePoint next_character(std::string_view text, std::size_t& at) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  CodePoint character = 0;
  U8_NEXT(bytes, at, text.size(), character);
  return character;
}

/// Reads the character that ends at `at`, and moves `at` to its start.
inline CodePoint previous_character(std::string_view text, std::size_t& at) {
  const std::size_t base = at > U8_MAX_LENGTH ? at - U8_MAX_LENGTH : 0;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data() + base);
  auto offset = static_cast<std::int32_t>(at - base);
  CodePoint character = 0;
  U8_PREV(bytes, 0, offset, character);
  at = base + offset;
  return character;
}

inline std::string to_utf8(CodePoint character) {
  char bytes[U8_MAX_LENGTH];
  std::size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, character);
  return {bytes, size};
}

template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  for (std::size_t at = 0; at < text.size();) visit(next_character(text, at));
}

}  // namespace bayesift
