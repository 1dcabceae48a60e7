#pragma once

#include <string>
#include <string_view>

namespace bayesift {

constexpr bool is_visible_ascii(char byte) { return byte > ' ' && byte <= '~'; }

/// As `trim`, without its short cut.
std::string_view trim_by_unicode(std::string_view text);

/// `text` without the white space, in any script, at its ends.
inline std::string_view trim(std::string_view text) {
  const bool is_bare =
      !text.empty() && is_visible_ascii(text.front()) && is_visible_ascii(text.back());
  return is_bare ? text : trim_by_unicode(text);
}

/// A form of UTF-8 `text` that is the same for all its spellings in other letter cases, and with
/// its accents and widths encoded in other ways.
std::string fold_case(std::string_view text);

/// The last place at or before `offset` where a character of UTF-8 `text` starts or the text ends.
std::size_t character_start(std::string_view text, std::size_t offset);

/// Visits what stands before, between and after the occurrences of a non-empty `separator`.
template <class Visit>
void for_each_piece(std::string_view text, std::string_view separator, Visit visit) {
  for (auto end = text.find(separator); end != text.npos; end = text.find(separator)) {
    visit(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  visit(text);
}

}  // namespace bayesift
