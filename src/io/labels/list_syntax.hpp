#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/arena.hpp"

namespace bayesift::io {

/// A list or a dictionary of plain values, as JSON, Python, NumPy or a database writes one.
struct List {
  struct Item {
    /// Only the items of a dictionary have a key.
    std::string_view key;
    /// The value of a null is empty.
    std::string_view value;
    bool is_quoted;
  };
  std::vector<Item> items;
  bool has_keys = false;
  /// Whether an item is a word without quotes, as in "[deleted]", which may be no list at all.
  bool has_bare_words = false;
};

/// The list that a trimmed `cell` is. A dictionary that holds just one list stands for that list,
/// and three or more of 0 and 1, as in "1,0,0", need no brackets.
std::optional<List> parse_list(std::string_view cell, Arena& arena);

}  // namespace bayesift::io
