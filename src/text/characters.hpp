#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "bayesift/text.hpp"
#include "text/roles.hpp"
#include "text/utf8.hpp"

namespace bayesift {

/// What a character is to one way of tokenizing. The first four equal the role of its first byte;
/// the others depend on what stands before them.
enum class CharacterClass : std::uint8_t {
  gap,
  word,
  symbol,
  apostrophe,
  mark,          ///< A combining mark: part of the token before it.
  invisible,     ///< Left out, as a soft hyphen is.
  pictograph,    ///< The start of an emoji.
  skin_tone,     ///< Part of the emoji before it, or one itself.
  emoji_suffix,  ///< Part of the emoji before it, or invisible.
  emoji_joiner,
  flag_half,
  keycap,
};

/// What folding makes of one character.
struct Character {
  char bytes[4];  ///< The folded character.
  /// How many of `bytes` it has; 0 if folding gives several characters or depends on the context.
  std::uint8_t size;
  CharacterClass type;
  std::uint8_t combining_class;
  bool composes : 1;  ///< Normalising may merge it with what stands before it.
  bool simple : 1;    ///< A gap, word, symbol, apostrophe or mark that neither grows nor composes.
  std::uint8_t known : 6;  ///< 0 in a table entry that is not yet filled.
};

inline constexpr CodePoint kCapitalSigma = 0x3A3;

/// The characters as one way of tokenizing sees them. ICU is asked about each once in a process;
/// the answers are shared without locks, so threads and forks are safe.
class Characters {
 public:
  explicit Characters(Tokens tokens);

  Character operator[](CodePoint character) const {
    if (character >= kRemembered) return describe(character);
    const std::uint64_t bits = std::atomic_ref(table_[character]).load(std::memory_order_relaxed);
    const auto entry = std::bit_cast<Character>(bits);
    return entry.known ? entry : remember(character);
  }

  /// The normalised and case-folded spelling of a character on its own.
  std::string fold(CodePoint character) const;

  const AsciiRules& ascii_rules() const;

 private:
  static constexpr CodePoint kRemembered = 0x20000;

  Character describe(CodePoint character) const;
  Character remember(CodePoint character) const;

  Tokens tokens_;
  std::uint64_t* table_;
};

/// Normalisation form C of UTF-8 `text`.
std::string compose(std::string_view text);

/// Whether two characters, the second of combining class 0, have a precomposed form.
bool have_composite(CodePoint first, CodePoint second);

/// Whether the capital sigma at `text[begin, end)` ends a word, and so lowers to a final sigma.
bool is_final_sigma(std::string_view text, std::size_t begin, std::size_t end);

}  // namespace bayesift
