#include <fmt/core.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>

#include "base/strings.hpp"
#include "bayesift/output.hpp"
#include "io/columns/numbers.hpp"

namespace bayesift {
namespace {

/// The index of the first byte from `from` on that passes `test`, or the size. `test` has no
/// branches, so that the compiler makes vector code of the inner loop.
template <class Test>
std::size_t find_byte(std::string_view text, std::size_t from, Test test) {
  constexpr std::size_t kBlock = 32;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  for (; from + kBlock <= text.size(); from += kBlock) {
    std::uint8_t found = 0;
    for (std::size_t index = 0; index < kBlock; ++index) found |= test(bytes[from + index]);
    if (found != 0) break;
  }
  while (from < text.size() && test(bytes[from]) == 0) ++from;
  return from;
}

template <char... kBytes>
std::uint8_t is_one_of(std::uint8_t byte) {
  return (std::uint8_t{byte == static_cast<std::uint8_t>(kBytes)} | ...);
}

bool is_formula(std::string_view text) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  text = trim(text);
  if (text.size() < 2 || is_one_of<'=', '+', '-', '@'>(text[0]) == 0) return false;
  return !io::parse_number(text, io::DecimalMark::point);
}

/// The short escape of a control character in C and JSON, or nothing.
std::string_view short_escape(UChar32 character) {
  return character == '\n' ? "\\n" : character == '\r' ? "\\r" : character == '\t' ? "\\t" : "";
}

}  // namespace

void append_cell(std::string& out, std::string_view text, char delimiter, bool raw) {
  const std::string_view guard = !raw && is_formula(text) ? "'" : "";
  // A spreadsheet may split at any usual delimiter, and would run a formula that follows one.
  const auto needs_quotes = [=](std::uint8_t byte) {
    return is_one_of<'"', '\n', '\r', '\t'>(byte) |
           std::uint8_t{byte == static_cast<std::uint8_t>(delimiter)} |
           std::uint8_t{byte == (raw || delimiter == '\t' ? '"' : ';')};
  };
  if (find_byte(text, 0, needs_quotes) == text.size()) {
    out.append(guard).append(text);
    return;
  }
  out.append("\"").append(guard);
  for_each_piece(text, "\"", [&](std::string_view piece) { out.append(piece).append("\"\""); });
  out.pop_back();
}

void append_json_string(std::string& out, std::string_view text) {
  const auto may_need_escape = [](std::uint8_t byte) {
    return std::uint8_t{byte < ' '} | is_one_of<'"', '\\', '\x7F', '\xC2'>(byte);
  };
  out += '"';
  for (std::size_t from = 0; from < text.size();) {
    const std::size_t at = find_byte(text, from, may_need_escape);
    out += text.substr(from, at - from);
    if (at == text.size()) break;
    // U+0080 to U+00BF are C2 and then their own number.
    const std::size_t size = text[at] == '\xC2' && at + 1 < text.size() ? 2 : 1;
    const std::uint8_t character = text[at + size - 1];
    if (character == '"' || character == '\\') {
      out.append("\\").push_back(text[at]);
    } else if (character >= 0xA0) {
      out += text.substr(at, size);
    } else {
      const std::string_view escape = short_escape(character);
      out += escape.empty() ? fmt::format("\\u{:04x}", character) : std::string(escape);
    }
    from = at + size;
  }
  out += '"';
}

std::string printable(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::string out;
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t start = next;
    UChar32 character = 0;
    U8_NEXT(bytes, next, text.size(), character);
    if (character >= ' ' && (character < 0x7F || character >= 0xA0)) {
      out += text.substr(start, next - start);
    } else if (const std::string_view escape = short_escape(character); !escape.empty()) {
      out += escape;
    } else if (character >= 0x80) {
      out += fmt::format("\\u{:04x}", character);
    } else {
      for (std::size_t at = start; at < next; ++at) out += fmt::format("\\x{:02x}", bytes[at]);
    }
  }
  return out;
}

}  // namespace bayesift
