#pragma once

#include <cstddef>
#include <string_view>

#include "io/formats/records.hpp"

namespace bayesift::io {

/// What a sample of a column's cells says of it.
struct Profile {
  explicit Profile(Cells cells);

  /// The cells that are not blank, and their different values.
  std::size_t filled = 0;
  std::size_t distinct = 0;
  /// These are means over the filled cells. In scripts without spaces, two characters count as a
  /// word.
  double bytes = 0;
  double words = 0;
  bool is_numeric = false;
  bool has_fractions = false;
  /// Most of its characters are digits, as in dates and codes.
  bool is_digits = false;
  /// Most of its cells are JSON with keys in it.
  bool is_nested = false;

  bool repeats() const { return 2 * distinct <= filled; }
  /// Whether the cells are long and varied, as texts are.
  bool is_prose() const {
    return !is_digits && !is_nested && (words >= 4 || (words >= 1.5 && !repeats()));
  }
};

inline bool has_digit(std::string_view cell) {
  return cell.find_first_of("0123456789") != cell.npos;
}

/// In any letter case and spelling, since the labels of a class may differ so.
bool has_value(Cells cells, std::string_view value);

}  // namespace bayesift::io
