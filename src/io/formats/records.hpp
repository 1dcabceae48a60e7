#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.hpp"
#include "base/strings.hpp"
#include "bayesift/input.hpp"

namespace bayesift::io {

using Cells = std::span<const std::string_view>;

struct Record {
  std::uint32_t first_cell;
  std::uint32_t size;
  /// How many lines of its chunk come before it.
  std::uint32_t line;
  /// Why it cannot be read, and the remedy. Its cells then mean nothing.
  const char* fault;
};

/// The records of a chunk, as its format has them: blank, short and long ones too.
struct Records {
  std::vector<Record> list;
  std::vector<std::string_view> cells;
  /// Only JSON has these, one for each cell.
  std::vector<std::string_view> keys;
  std::vector<CellType> types;
  std::uint32_t lines = 0;
  /// Holds the cells that are not in the chunk's bytes as they are.
  Arena arena;

  Cells of(const Record& record) const { return {cells.data() + record.first_cell, record.size}; }

  /// Whether a record counts as a row, good or bad. One whose cells are all blank does not.
  bool is_row(const Record& record) const;
  /// The cells of each record, and none for one with a fault.
  std::vector<Cells> sound_rows() const;

  /// Makes a record of the cells that no record has yet.
  void end_record(std::uint32_t line, const char* fault = nullptr) {
    const std::uint32_t first = list.empty() ? 0 : list.back().first_cell + list.back().size;
    list.push_back({first, static_cast<std::uint32_t>(cells.size() - first), line, fault});
  }

  const char* keep_fault(const std::string& fault) {
    return arena.keep({fault.c_str(), fault.size() + 1}).data();
  }

  void clear() {
    list.clear();
    cells.clear();
    keys.clear();
    types.clear();
    lines = 0;
    arena.clear();
  }
};

inline bool is_blank(std::string_view cell) { return trim(cell).empty(); }

inline bool are_blank(Cells cells) { return std::ranges::all_of(cells, is_blank); }

inline std::size_t count_filled(Cells cells) {
  return cells.size() - std::ranges::count_if(cells, is_blank);
}

/// How many cells there are up to the last that is not blank.
inline std::size_t filled_width(Cells cells) {
  std::size_t width = cells.size();
  while (width > 0 && is_blank(cells[width - 1])) --width;
  return width;
}

/// The commonest number of cells among the rows that are not blank. Of equally common ones, the
/// first that is more than one.
std::size_t usual_width(std::span<const Cells> rows);

}  // namespace bayesift::io
