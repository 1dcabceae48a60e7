#include "io/formats/json_spans.hpp"

#include <fmt/core.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "io/limits.hpp"

namespace bayesift::io {
namespace {

bool is_space(char byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; }

/// As `skip` for white space and `sign`, and faster over the byte or two that is usual.
std::size_t pass(std::string_view text, std::size_t at, char sign) {
  while (at < text.size() && (is_space(text[at]) || text[at] == sign)) ++at;
  return at;
}

/// Takes an escape by number, such as "u00e9", off the start of `text`.
std::optional<std::uint32_t> take_code(std::string_view& text) {
  const std::size_t size = text.starts_with('u')   ? 5
                           : text.starts_with('x') ? 3
                           : text.starts_with('U') ? 9
                                                   : 0;
  if (size == 0 || text.size() < size) return std::nullopt;
  std::uint32_t code = 0;
  if (std::from_chars(text.data() + 1, text.data() + size, code, 16).ptr != text.data() + size)
    return std::nullopt;
  text.remove_prefix(size);
  return code;
}

/// Takes what follows a backslash off the start of `text`, and writes what it stands for.
char* put_escaped(std::string_view& text, char* out) {
  auto code = take_code(text);
  if (!code) {
    const std::size_t control = std::string_view("bfnrt").find(text[0]);
    *out = control == text.npos ? text[0] : "\b\f\n\r\t"[control];
    text.remove_prefix(1);
    return out + 1;
  }
  if (U16_IS_LEAD(*code) && text.starts_with('\\')) {
    std::string_view rest = text.substr(1);
    if (const auto trail = take_code(rest); trail && U16_IS_TRAIL(*trail)) {
      code = U16_GET_SUPPLEMENTARY(*code, *trail);
      text = rest;
    }
  }
  std::size_t size = 0;
  U8_APPEND_UNSAFE(out, size, U_IS_SURROGATE(*code) || *code > 0x10FFFF ? 0xFFFD : *code);
  return out + size;
}

}  // namespace

std::size_t skip(std::string_view text, std::size_t at, std::string_view bytes) {
  return std::min(text.find_first_not_of(bytes, at), text.size());
}

std::size_t end_of_string(std::string_view text, std::size_t open) {
  const char quote = text[open];
  for (auto at = text.find(quote, open + 1); at != text.npos; at = text.find(quote, at + 1)) {
    if ((at - text.find_last_not_of('\\', at - 1)) % 2 == 1) return at + 1;
  }
  return text.npos;
}

std::size_t end_of_value(std::string_view text, std::size_t at) {
  if (at >= text.size()) return text.npos;
  if (text[at] == '"') return end_of_string(text, at);
  if (text[at] != '{' && text[at] != '[') {
    const auto ends_it = [](char c) {
      return c == ',' || c == ']' || c == '}' || c == '\r' || c == '\n';
    };
    return std::find_if(text.begin() + at + 1, text.end(), ends_it) - text.begin();
  }
  for (std::size_t depth = 0; at < text.size();) {
    const char byte = text[at];
    at = byte == '"' ? end_of_string(text, at) : at + 1;
    if ((byte == '{' || byte == '[') && ++depth > 2 * kMaxJsonDepth) {
      throw Unreadable(
          fmt::format("the JSON is nested deeper than the limit of {}.", kMaxJsonDepth));
    }
    if ((byte == '}' || byte == ']') && --depth == 0) return at;
  }
  return text.npos;
}

std::string_view unquoted(std::string_view string, Arena& arena) {
  std::string_view text = string.size() < 2 ? "" : string.substr(1, string.size() - 2);
  std::size_t escape = text.find('\\');
  if (escape == text.npos) return text;
  char* const plain = arena.allocate(text.size());
  char* out = plain;
  for (; escape < text.size() - 1 && !text.empty(); escape = text.find('\\')) {
    out = std::copy_n(text.data(), escape, out);
    text.remove_prefix(escape + 1);
    out = put_escaped(text, out);
  }
  return {plain, std::ranges::copy(text, out).out};
}

char first_in_array(std::string_view value) {
  const std::size_t first = pass(value, 1, ' ');
  return value.starts_with('[') && first < value.size() ? value[first] : '\0';
}

std::optional<JsonMember> JsonMembers::peek() {
  at_ = pass(text_, at_, ',');
  if (at_ >= text_.size() || text_[at_] == '}' || text_[at_] == ']') return std::nullopt;
  JsonMember member;
  std::size_t begin = at_;
  if (text_[0] == '{') {
    const std::size_t key_end = text_[at_] == '"' ? end_of_string(text_, at_) : text_.npos;
    if (key_end == text_.npos) return std::nullopt;
    member.key = text_.substr(at_, key_end - at_);
    begin = pass(text_, key_end, ':');
  }
  member.value = text_.substr(begin);
  return member;
}

std::optional<JsonMember> JsonMembers::next() {
  auto member = peek();
  const std::size_t size = member ? end_of_value(member->value, 0) : text_.npos;
  if (!member || size == text_.npos) return std::nullopt;
  std::string_view& value = member->value;
  at_ = text_.size() - value.size() + size;
  value = value.substr(0, size);
  while (value.size() > 1 && is_space(value.back())) value.remove_suffix(1);
  return member;
}

std::size_t JsonMembers::end() const {
  const bool is_closed = at_ < text_.size() && text_[at_] == (text_[0] == '{' ? '}' : ']');
  return is_closed ? at_ + 1 : text_.npos;
}

}  // namespace bayesift::io
