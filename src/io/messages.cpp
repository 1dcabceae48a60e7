#include "io/messages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.hpp"
#include "bayesift/output.hpp"

namespace bayesift::io {

std::string shortened(std::string_view text, std::size_t most) {
  if (text.size() <= most) return std::string(text);
  return std::string(text.substr(0, character_start(text, most))) + "…";
}

std::string in_quotes(std::string_view text) { return '"' + printable(shortened(text, 48)) + '"'; }

std::string listed(std::span<const std::string> items) {
  const std::size_t shown = std::min<std::size_t>(items.size(), 12);
  std::string list;
  for (const std::string& item : items.first(shown)) {
    list += (list.empty() ? "" : ", ") + in_quotes(item);
  }
  return shown == items.size() ? list : fmt::format("{} and {} more", list, items.size() - shown);
}

}  // namespace bayesift::io
