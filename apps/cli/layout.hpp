#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/system.hpp"
#include "bayesift/wording.hpp"

/// Numbers, lists and tables as a person reads them.
namespace bayesift::cli {

/// "81.36%"
std::string percent(double share, int decimals = 2);
/// "1.2 MB"
std::string bytes(std::uint64_t size);
/// `"a", "b" and 3 more`
std::string quoted_list(std::span<const std::string> items, std::size_t most = 5);

template <class Strings>
std::string joined(const Strings& items, std::string_view separator) {
  std::size_t size = 0;
  for (const std::string_view item : items) size += item.size() + separator.size();
  std::string text(size, ' ');
  auto end = text.begin();
  for (const std::string_view item : items) {
    end = std::copy(item.begin(), item.end(), end);
    for (const char letter : separator) *end++ = letter;
  }
  text.resize(size - std::min(size, separator.size()));
  return text;
}

/// `width` cells, of which `share` is filled and the rest is `empty`.
std::string bar(double share, std::size_t width, std::string_view empty = "");

/// Returns the width in cells. A stream that is not a terminal counts as 100 wide.
std::size_t terminal_width(system::Standard stream = system::Standard::output);

/// The cells that printable `text` takes on a terminal.
std::size_t width_of(std::string_view text);
/// `text` made printable, and cut with an ellipsis if it is wider than `width`.
std::string fit(std::string_view text, std::size_t width);
/// `text` broken into lines at spaces. Each but the first is indented, and the first is taken to
/// be.
std::string wrapped(std::string_view text, std::size_t indent, std::size_t width);

/// Aligned columns. Cells are made printable.
class Table {
 public:
  /// `alignments` has '<' or '>' for each column.
  explicit Table(std::string alignments) : alignments_(std::move(alignments)) {}

  /// Missing cells are empty.
  void add(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }
  /// A line that runs across the columns, and is never cut.
  void add_line(std::string line) { lines_.emplace(rows_.size(), std::move(line)); }
  /// A last column that is aligned left is cut to keep lines within the terminal.
  std::string text() const;

 private:
  std::string alignments_;
  std::vector<std::vector<std::string>> rows_;
  /// Each line is filed under the row that it comes before.
  std::map<std::size_t, std::string> lines_;
};

}  // namespace bayesift::cli
