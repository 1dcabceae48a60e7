#include "io/output/escape.hpp"

#include <fmt/core.h>
#include <unicode/utf8.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "base/strings.hpp"
#include "bayesift/output.hpp"
#include "io/formula_guard.hpp"

namespace bayesift {
namespace {

/// Sixteen bytes that the compiler compares at once, on any processor.
using Block = std::uint8_t __attribute__((vector_size(16)));

/// The index of the first byte from `from` on that passes `test`, or the size. `test` takes a
/// Block, and no letter passes it.
template <class Test>
std::size_t find_byte(std::string_view text, std::size_t from, Test test) {
  for (; from < text.size(); from += sizeof(Block)) {
    Block block = Block{} + 'a';
    if (text.size() - from >= sizeof block) {
      std::memcpy(&block, &text[from], sizeof block);
    } else {
      std::memcpy(&block, &text[from], text.size() - from);
    }
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(test(block));
    if (low != 0) return from + std::countr_zero(low) / 8;
    if (high != 0) return from + 8 + std::countr_zero(high) / 8;
  }
  return text.size();
}

template <class... Bytes>
auto is_one_of(Block block, Bytes... bytes) {
  return ((block == static_cast<std::uint8_t>(bytes)) | ...);
}

/// The short escape of a control character in C and JSON, or nothing.
std::string_view short_escape(UChar32 character) {
  return character == '\n' ? "\\n" : character == '\r' ? "\\r" : character == '\t' ? "\\t" : "";
}

}  // namespace

void append_cell(std::string& out, std::string_view text, char delimiter, bool raw) {
  io::append_quoted(out, !raw && io::is_formula(text) ? "'" : "", text, delimiter, raw);
}

void io::append_quoted(std::string& out, std::string_view guard, std::string_view text,
                       char delimiter, bool raw) {
  // A spreadsheet may split at any usual delimiter, and would run a formula that follows one.
  const char other = raw || delimiter == '\t' ? delimiter : ';';
  const auto needs_quotes = [=](Block block) {
    return is_one_of(block, '"', '\n', '\r', '\t', delimiter, other);
  };
  if (find_byte(text, 0, needs_quotes) == text.size()) {
    if (!guard.empty()) out += guard;
    out += text;
    return;
  }
  out.append("\"").append(guard);
  for_each_piece(text, "\"", [&](std::string_view piece) { out.append(piece).append("\"\""); });
  out.pop_back();
}

void append_json_string(std::string& out, std::string_view text) {
  const auto may_need_escape = [](Block block) {
    return (block < ' ') | is_one_of(block, '"', '\\', '\x7F', '\xC2');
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
  std::size_t copied = 0;
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t start = next;
    UChar32 character = 0;
    U8_NEXT(bytes, next, text.size(), character);
    if (character >= ' ' && (character < 0x7F || character >= 0xA0)) continue;
    out += text.substr(copied, start - copied);
    copied = next;
    if (const std::string_view escape = short_escape(character); !escape.empty()) {
      out += escape;
    } else if (character >= 0x80) {
      out += fmt::format("\\u{:04x}", character);
    } else {
      for (std::size_t at = start; at < next; ++at) out += fmt::format("\\x{:02x}", bytes[at]);
    }
  }
  out += text.substr(copied);
  return out;
}

}  // namespace bayesift
