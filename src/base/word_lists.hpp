#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "base/strings.hpp"

namespace bayesift {

inline bool is_any_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// Whether `word` is one of those that `list` has with spaces between them.
inline bool is_among(std::string_view word, std::string_view list) {
  bool is_found = false;
  for_each_piece(list, " ", [&](std::string_view one) { is_found |= one == word; });
  return is_found && !word.empty();
}

}  // namespace bayesift
