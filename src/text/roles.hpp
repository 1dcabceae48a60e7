#pragma once

#include <cstdint>

namespace bayesift {

/// What one byte of a folded text does for the tokens.
enum class Role : std::uint8_t {
  gap,         ///< Belongs to no token.
  word,        ///< A run of these is a token.
  head,        ///< Starts a token that is not a word.
  apostrophe,  ///< Between two `word` bytes it is one of them; elsewhere a `head`.
  tail,        ///< Continues the token of a `head`.
};

/// How one way of tokenizing treats ASCII. Letters are always `word`; spaces and controls `gap`.
struct AsciiRules {
  Role digit;
  Role underscore;
  Role apostrophe;
  Role other;
  /// Bytes whose meaning depends on their neighbours. Unused places hold a byte beyond ASCII.
  std::uint8_t stops[3] = {0x80, 0x80, 0x80};

  constexpr bool is_plain(std::uint8_t byte) const {
    return byte < 0x80 && byte != stops[0] && byte != stops[1] && byte != stops[2];
  }

  constexpr Role role_of(std::uint8_t byte) const {
    if (byte <= ' ' || byte > '~') return Role::gap;
    if ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') return Role::word;
    if (byte >= '0' && byte <= '9') return digit;
    if (byte == '_') return underscore;
    return byte == '\'' ? apostrophe : other;
  }
};

}  // namespace bayesift
