#include "text/html.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "text/html_entities.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kLongestEntity = 12;

/// HTML reads the numbers 128 to 159 as Windows-1252.
constexpr std::u16string_view kWindowsCharacters = u"€ ‚ƒ„…†‡ˆ‰Š‹Œ Ž  ‘’“”•–—˜™š›œ žŸ";

bool is_letter(char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }
bool is_name_part(char byte) {
  return is_letter(byte) || (byte >= '0' && byte <= '9') || byte == '-';
}
bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }
char byte_at(std::string_view text, std::size_t at) { return at < text.size() ? text[at] : '\0'; }

/// The end of the element name at `at`, which may have a prefix, as "o:p" does.
std::size_t name_end(std::string_view text, std::size_t at) {
  while (is_name_part(byte_at(text, at)) ||
         (byte_at(text, at) == ':' && is_letter(byte_at(text, at + 1)))) {
    ++at;
  }
  return at;
}

/// The end of a tag whose attributes start at `at`, or 0. Several words without an equals sign are
/// prose, as in "x<y and y>z". No tag holds a '<', which keeps the search linear.
std::size_t attributes_end(std::string_view text, std::size_t at, bool is_declaration) {
  std::size_t words = 0;
  bool has_value = is_declaration;
  char quote = '\0';
  for (; at < text.size() && text[at] != '<'; ++at) {
    const char byte = text[at];
    if (quote != '\0') {
      if (byte == quote) quote = '\0';
    } else if (byte == '>') {
      return has_value || words <= 1 ? at + 1 : 0;
    } else if (text[at - 1] == '=' && (byte == '"' || byte == '\'')) {
      quote = byte;
    } else if (is_space(text[at - 1]) && !is_space(byte) && byte != '/') {
      if (words++ == 0 && !is_letter(byte)) return 0;
    } else if (byte == '=') {
      has_value = true;
    }
  }
  return 0;
}

std::size_t tag_size(std::string_view text) {
  const char sign = byte_at(text, 1);
  const bool is_declaration = sign == '!' || sign == '?';
  const std::size_t name = is_declaration || sign == '/' ? 2 : 1;
  if (!is_letter(byte_at(text, name))) return 0;
  const std::size_t at = name_end(text, name);
  const char next = byte_at(text, at);
  if (next == '>') return at + 1;
  if (next == '/') return byte_at(text, at + 1) == '>' ? at + 2 : 0;
  return is_space(next) ? attributes_end(text, at, is_declaration) : 0;
}

CodePoint numbered_character(std::string_view digits) {
  const bool is_hex = digits.starts_with('x') || digits.starts_with('X');
  if (is_hex) digits.remove_prefix(1);
  std::uint32_t number = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, number, is_hex ? 16 : 10);
  if (error != std::errc{} || stop != end || number > 0x10FFFF || U_IS_SURROGATE(number)) return -1;
  if (number >= 0x80 && number < 0xA0) return kWindowsCharacters[number - 0x80];
  return static_cast<CodePoint>(number);
}

CodePoint named_character(std::string_view name) {
  const auto* found = std::ranges::lower_bound(kNamedEntities, name, {}, &NamedEntity::name);
  return found != std::end(kNamedEntities) && found->name == name ? found->character : -1;
}

Markup entity(std::string_view text) {
  const std::size_t semicolon = text.substr(0, kLongestEntity).find(';');
  if (semicolon == text.npos) return {};
  const std::string_view name = text.substr(1, semicolon - 1);
  const CodePoint character =
      name.starts_with('#') ? numbered_character(name.substr(1)) : named_character(name);
  return character < 0 ? Markup{} : Markup{semicolon + 1, character};
}

}  // namespace

Markup MarkupReader::read(std::size_t at) {
  const std::string_view rest = text_.substr(at);
  if (rest.starts_with('&')) return entity(rest);
  if (rest.starts_with("<!--")) return {comment_size(rest)};
  return rest.starts_with('<') ? Markup{tag_size(rest)} : Markup{};
}

std::size_t MarkupReader::comment_size(std::string_view rest) {
  constexpr std::string_view kClose = "-->";
  const std::size_t close = comments_close_ ? rest.find(kClose, 2) : rest.npos;
  comments_close_ = close != rest.npos;
  return comments_close_ ? close + kClose.size() : 0;
}

}  // namespace bayesift
