#include "io/columns/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "io/columns/names.hpp"
#include "io/limits.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

std::vector<std::string> unique_names(Cells header, std::size_t width) {
  std::vector<std::string> names;
  std::unordered_set<std::string> taken;
  for (std::size_t column = 0; column < width; ++column) {
    std::string name(column < header.size() ? trim(header[column]) : "");
    if (name.empty()) name = numbered_name(column);
    while (!taken.insert(name).second) name += fmt::format("_{}", column + 1);
    names.push_back(std::move(name));
  }
  return names;
}

/// pandas renames the second "Labels" to "Labels.1", and Polars to "Labels_duplicated_0". But
/// "Q1.1" is a question of its own.
std::vector<std::size_t> find_originals(Cells header, std::size_t width) {
  std::vector<std::size_t> originals;
  std::unordered_map<std::string_view, std::size_t> firsts;
  for (std::size_t column = 0; column < width; ++column) {
    std::string_view name = column < header.size() ? trim(header[column]) : "";
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789"));
    const bool is_renamed = name.substr(stem.size()).starts_with('.') && firsts.contains(stem);
    if (is_renamed && label_hint(stem) >= Hint::usual) name = stem;
    if (const auto first = name.substr(0, name.rfind("_duplicated_")); firsts.contains(first))
      name = first;
    originals.push_back(name.empty() ? column : firsts.emplace(name, column).first->second);
  }
  return originals;
}

/// The least width that leaves out text of no more than `rare` of the rows.
std::size_t width_of_text(std::span<const Cells> rows, double rare) {
  std::vector<std::size_t> widths;
  for (const Cells row : rows) {
    if (const std::size_t width = filled_width(row)) widths.push_back(width);
  }
  std::ranges::sort(widths, std::greater{});
  return widths.empty() ? 0 : widths[static_cast<std::size_t>(rare * widths.size())];
}

}  // namespace

Layout Layout::of_rows(const Shape& shape, std::optional<Cells> header,
                       std::span<const Cells> body) {
  Layout layout;
  layout.is_ragged_ = shape.is_ragged;
  layout.named_width_ = header ? filled_width(*header) : 0;
  layout.spare_width_ = header ? header->size() : usual_width(body);
  // In delimited text, what few rows have past the last name has slipped there.
  const std::size_t used = width_of_text(body, header && !shape.is_ragged ? 0.25 : 0);
  if (shape.is_ragged) layout.spare_width_ = std::max(layout.named_width_, used);
  const std::size_t width =
      std::max({layout.named_width_, std::min(used, layout.spare_width_), std::size_t{1}});
  layout.names_ = unique_names(header.value_or(Cells{}), width);
  layout.originals_ = find_originals(header.value_or(Cells{}), width);
  return layout;
}

Layout Layout::of_keys(Cells keys) {
  std::vector<std::string> names;
  std::unordered_set<std::string_view> seen;
  for (const std::string_view key : keys) {
    if (seen.insert(key).second) names.emplace_back(key);
  }
  if (names.size() > kMaxColumns) {
    throw Unreadable(
        fmt::format("the records have more than the limit of {} columns.", kMaxColumns));
  }
  Layout layout = of_names(std::move(names));
  for (const std::string& name : layout.names_) {
    layout.key_columns_.emplace(name, layout.key_columns_.size());
  }
  return layout;
}

Layout Layout::of_names(std::vector<std::string> names) {
  Layout layout;
  layout.names_ = std::move(names);
  layout.originals_.resize(layout.names_.size());
  std::iota(layout.originals_.begin(), layout.originals_.end(), 0);
  layout.named_width_ = layout.spare_width_ = layout.width();
  return layout;
}

void Layout::add_nested(const std::string& name, std::size_t parent, const std::string& path) {
  nested_.push_back({names_.size(), parent, path});
  names_.push_back(name);
}

std::optional<std::string> Layout::misfit(Cells cells) const {
  const std::size_t filled = filled_width(cells);
  if (filled > std::max(spare_width_, width())) {
    return fmt::format("the row has {} but the table has {}, so {} has no column. {}",
                       counted(filled, "cell"), width(), in_quotes(cells[filled - 1]),
                       is_ragged_ ? "Give its column a name."
                                  : "Put quotes around a cell that holds the delimiter, or name "
                                    "the file's --delimiter or --quote.");
  }
  if (cells.size() > width() || is_ragged_) return std::nullopt;
  return fmt::format(
      "the row has {} but the table has {}. Add what is missing, or put quotes around a cell that "
      "holds a line break.",
      counted(cells.size(), "cell"), width());
}

std::optional<std::size_t> Layout::find_key(std::string_view key, std::size_t position) const {
  if (position < width() && names_[position] == key) return position;
  const auto found = key_columns_.find(key);
  if (found == key_columns_.end()) return std::nullopt;
  return found->second;
}

}  // namespace bayesift::io
