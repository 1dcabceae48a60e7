#include "io/formats/json_spans.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/limits.hpp"

namespace bayesift::io {

std::size_t skip(std::string_view text, std::size_t at, std::string_view bytes) {
  return std::min(text.find_first_not_of(bytes, at), text.size());
}

std::size_t end_of_string(std::string_view text, std::size_t open) {
  for (auto at = text.find('"', open + 1); at != text.npos; at = text.find('"', at + 1)) {
    if ((at - text.find_last_not_of('\\', at - 1)) % 2 == 1) return at + 1;
  }
  return text.npos;
}

std::size_t end_of_value(std::string_view text, std::size_t at) {
  if (at >= text.size()) return text.npos;
  if (text[at] == '"') return end_of_string(text, at);
  if (text[at] != '{' && text[at] != '[') {
    return std::min(text.find_first_of(",]}\r\n", at + 1), text.size());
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

}  // namespace bayesift::io
