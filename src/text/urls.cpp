#include "text/urls.hpp"

#include <algorithm>
#include <cstddef>

#include "text/characters.hpp"

namespace bayesift {
namespace {

bool is_among(char byte, std::string_view bytes) { return bytes.find(byte) != bytes.npos; }

/// Spaces, double quotes, angle brackets, symbols beyond ASCII and scripts without spaces do not.
bool can_be_in_address(CodePoint character) {
  if (character < 0x80) return character > ' ' && !is_among(static_cast<char>(character), "<>\"");
  const Character entry = Characters(Tokens::unicode)[character];
  return entry.size == 0 || entry.type == CharacterClass::word ||
         entry.type == CharacterClass::mark;
}

/// Where the address that goes on at `start` ends, before the punctuation of the sentence around
/// it.
std::size_t address_end(std::string_view text, std::size_t start) {
  std::size_t end = start;
  std::size_t open_brackets = 0;
  for (std::size_t at = start; at < text.size(); end = at) {
    const CodePoint character = next_character(text, at);
    if (!can_be_in_address(character)) break;
    if (character == '(' || character == '[') ++open_brackets;
    if ((character == ')' || character == ']') && open_brackets-- == 0) break;
  }
  while (end > start && is_among(text[end - 1], ".,;:!?'")) --end;
  return end;
}

/// Where the address begins whose first colon is at `colon`, or npos.
std::size_t scheme_start(std::string_view text, std::size_t colon) {
  if (!text.substr(colon).starts_with("://")) return text.npos;
  for (const std::string_view scheme : {"http", "https", "ftp"}) {
    if (text.substr(0, colon).ends_with(scheme)) return colon - scheme.size();
  }
  return text.npos;
}

/// Where the address begins whose first dot is at `dot`, or npos. "Awww.so cute" holds none.
std::size_t www_start(std::string_view text, std::size_t dot) {
  const auto is_alphanumeric = [&](std::size_t at) {
    return at < text.size() &&
           ((text[at] >= 'a' && text[at] <= 'z') || (text[at] >= '0' && text[at] <= '9'));
  };
  if (!text.substr(0, dot).ends_with("www") || !is_alphanumeric(dot + 1)) return text.npos;
  return dot > 3 && is_alphanumeric(dot - 4) ? text.npos : dot - 3;
}

template <class FindStart>
void blank_addresses(std::string_view text, std::span<Role> roles, char sign,
                     FindStart find_start) {
  for (std::size_t at = text.find(sign); at != text.npos; at = text.find(sign, at + 1)) {
    const std::size_t start = find_start(text, at);
    if (start == text.npos) continue;
    at = address_end(text, at + 1) - 1;
    std::ranges::fill(roles.subspan(start, at + 1 - start), Role::gap);
    // A mark on the address's last sign has lost its token.
    for (std::size_t rest = at + 1; rest < roles.size() && roles[rest] == Role::tail; ++rest) {
      roles[rest] = Role::gap;
    }
  }
}

}  // namespace

void blank_urls(std::string_view text, std::span<Role> roles) {
  blank_addresses(text, roles, ':', scheme_start);
  blank_addresses(text, roles, '.', www_start);
}

}  // namespace bayesift
