#include "text/characters.hpp"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <array>
#include <new>

namespace bayesift {
namespace {

using Class = CharacterClass;

constexpr CodePoint kAcuteAccent = 0xB4;
constexpr CodePoint kZeroWidthSpace = 0x200B;
constexpr CodePoint kZeroWidthJoiner = 0x200D;
constexpr CodePoint kRightQuote = 0x2019;
constexpr CodePoint kKeycap = 0x20E3;
constexpr CodePoint kEmojiStyle = 0xFE0F;

/// These follow the order of Tokens.
constexpr std::array<AsciiRules, 6> kAsciiRules = {{
    {.digit = Role::word,
     .underscore = Role::head,
     .apostrophe = Role::apostrophe,
     .other = Role::head},
    {.digit = Role::gap, .underscore = Role::gap, .apostrophe = Role::gap, .other = Role::gap},
    {.digit = Role::word, .underscore = Role::gap, .apostrophe = Role::gap, .other = Role::gap},
    {.digit = Role::word, .underscore = Role::word, .apostrophe = Role::gap, .other = Role::gap},
    {.digit = Role::word, .underscore = Role::word, .apostrophe = Role::word, .other = Role::word},
    {},
}};

const icu::Normalizer2& normalizer(const icu::Normalizer2* (*instance)(UErrorCode&)) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* found = instance(status);
  if (found == nullptr) throw std::bad_alloc();  // Its data is linked in, so nothing else can fail.
  return *found;
}

std::string normalize(const icu::Normalizer2& form, std::string_view text) {
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  UErrorCode status = U_ZERO_ERROR;
  form.normalizeUTF8(0, text, sink, nullptr, status);
  return result;
}

std::string lower_case(std::string_view text) {
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  UErrorCode status = U_ZERO_ERROR;
  icu::CaseMap::utf8ToLower("", 0, text, sink, nullptr, status);
  return result;
}

bool in_categories(CodePoint character, std::uint32_t mask) {
  return (U_GET_GC_MASK(character) & mask) != 0;
}

bool has(CodePoint character, UProperty property) {
  return u_hasBinaryProperty(character, property) != 0;
}

bool is_invisible(CodePoint character) {
  return character != kZeroWidthSpace && has(character, UCHAR_DEFAULT_IGNORABLE_CODE_POINT);
}

bool is_blank(CodePoint character) {
  return character == kZeroWidthSpace || in_categories(character, U_GC_Z_MASK | U_GC_CC_MASK);
}

bool is_written_without_spaces(CodePoint character) {
  UErrorCode status = U_ZERO_ERROR;
  switch (uscript_getScript(character, &status)) {
    case USCRIPT_HAN:
    case USCRIPT_HIRAGANA:
    case USCRIPT_KATAKANA:
    case USCRIPT_THAI:
    case USCRIPT_LAO:
    case USCRIPT_KHMER:
    case USCRIPT_MYANMAR:
      return true;
    case USCRIPT_COMMON:  // Signs that Han and kana share, such as the long-vowel mark.
      return character >= 0x3000 && character <= 0x30FF;
    default:
      return false;
  }
}

Class default_class(CodePoint character) {
  if (character == kZeroWidthJoiner) return Class::emoji_joiner;
  if (character == kKeycap) return Class::keycap;
  const bool is_flag_tag = character >= 0xE0020 && character <= 0xE007F;
  if (character == kEmojiStyle || is_flag_tag) return Class::emoji_suffix;
  if (is_invisible(character)) return Class::invisible;
  if (is_blank(character) || in_categories(character, U_GC_CF_MASK)) return Class::gap;
  if (has(character, UCHAR_EMOJI_MODIFIER)) return Class::skin_tone;
  if (has(character, UCHAR_REGIONAL_INDICATOR)) return Class::flag_half;
  if (has(character, UCHAR_EXTENDED_PICTOGRAPHIC)) return Class::pictograph;
  if (in_categories(character, U_GC_M_MASK)) return Class::mark;
  if (is_written_without_spaces(character)) return Class::symbol;
  return in_categories(character, U_GC_L_MASK | U_GC_ND_MASK) ? Class::word : Class::symbol;
}

/// Python's `\w`, beyond ASCII.
bool is_python_word(CodePoint character) {
  return in_categories(character, U_GC_L_MASK) ||
         u_getIntPropertyValue(character, UCHAR_NUMERIC_TYPE) != U_NT_NONE;
}

Class class_of(CodePoint character, Tokens tokens) {
  const auto word_if = [](bool condition) { return condition ? Class::word : Class::gap; };
  if (tokens == Tokens::unicode) return default_class(character);
  if (tokens == Tokens::sklearn) return word_if(is_python_word(character));
  if (tokens == Tokens::whitespace) return word_if(!is_blank(character));
  if (is_invisible(character)) return Class::invisible;
  const std::uint32_t digits = tokens == Tokens::alphanumeric ? U_GC_ND_MASK : 0;
  return word_if(in_categories(character, U_GC_L_MASK | U_GC_MN_MASK | U_GC_MC_MASK | digits));
}

/// Whether the first character that `step` reaches, past those that case ignores, has a case.
template <class Step>
bool reaches_cased(std::size_t at, std::size_t limit, Step step) {
  while (at != limit) {
    const CodePoint character = step(at);
    if (character < 0) return false;
    if (!has(character, UCHAR_CASE_IGNORABLE)) return has(character, UCHAR_CASED);
  }
  return false;
}

}  // namespace

Characters::Characters(Tokens tokens) : tokens_(tokens) {
  // All zeros at first, so only the pages of the scripts in use take memory.
  static std::uint64_t tables[kAsciiRules.size()][kRemembered];
  table_ = tables[static_cast<std::size_t>(tokens)];
}

const AsciiRules& Characters::ascii_rules() const {
  return kAsciiRules[static_cast<std::size_t>(tokens_)];
}

std::string Characters::fold(CodePoint character) const {
  std::string spelling = to_utf8(character);
  if (character < 0x80)
    return character >= 'A' && character <= 'Z' ? to_utf8(character | 0x20) : spelling;
  if (tokens_ == Tokens::sklearn) return lower_case(spelling);
  if (character == kRightQuote || character == kAcuteAccent) return "'";
  if (tokens_ != Tokens::unicode) return compose(lower_case(spelling));
  // ICU would delete these; their class says what becomes of them.
  if (has(character, UCHAR_DEFAULT_IGNORABLE_CODE_POINT)) return spelling;
  return normalize(normalizer(icu::Normalizer2::getNFKCCasefoldInstance), spelling);
}

Character Characters::describe(CodePoint character) const {
  Character entry{};
  entry.known = 1;
  const std::string spelling = fold(character);
  std::size_t size = 0;
  const CodePoint folded = next_character(spelling, size);
  if (size != spelling.size()) return entry;
  if (character == kCapitalSigma && tokens_ != Tokens::unicode) return entry;

  entry.size = spelling.copy(entry.bytes, size);
  if (folded < 0x80) {
    entry.type = static_cast<Class>(ascii_rules().role_of(folded));
  } else {
    entry.type = class_of(folded, tokens_);
    if (tokens_ != Tokens::sklearn) {
      entry.combining_class = u_getCombiningClass(folded);
      entry.composes = u_getIntPropertyValue(folded, UCHAR_NFC_QUICK_CHECK) == UNORM_MAYBE;
    }
  }
  entry.simple = entry.type <= Class::mark && !entry.composes && size <= to_utf8(character).size();
  return entry;
}

Character Characters::remember(CodePoint character) const {
  const Character entry = describe(character);
  std::atomic_ref(table_[character])
      .store(std::bit_cast<std::uint64_t>(entry), std::memory_order_relaxed);
  return entry;
}

std::string compose(std::string_view text) {
  return normalize(normalizer(icu::Normalizer2::getNFCInstance), text);
}

bool have_composite(CodePoint first, CodePoint second) {
  return normalizer(icu::Normalizer2::getNFCInstance).composePair(first, second) >= 0;
}

bool is_final_sigma(std::string_view text, std::size_t begin, std::size_t end) {
  return reaches_cased(begin, 0, [&](std::size_t& at) { return previous_character(text, at); }) &&
         !reaches_cased(end, text.size(),
                        [&](std::size_t& at) { return next_character(text, at); });
}

}  // namespace bayesift
