#include "cli/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "bayesift/glyph.hpp"
#include "bayesift/output.hpp"

namespace bayesift::cli {
namespace {

constexpr std::size_t kDefaultWidth = 100;
constexpr std::size_t kWidestCell = 60;
constexpr std::size_t kNarrowestLastCell = 24;
constexpr std::size_t kGap = 2;

}  // namespace

std::string percent(double share, int decimals) {
  return fmt::format("{:.{}f}%", 100 * share, decimals);
}

std::string bytes(std::uint64_t size) {
  if (size < 1000) return counted(size, "byte");
  constexpr std::array kUnits{"KB", "MB", "GB", "TB"};
  double amount = static_cast<double>(size) / 1000;
  std::size_t unit = 0;
  for (; amount >= 999.95 && unit + 1 < kUnits.size(); ++unit) amount /= 1000;
  return fmt::format("{:.1f} {}", amount, kUnits[unit]);
}

std::string quoted_list(std::span<const std::string> items, std::size_t most) {
  std::vector<std::string> shown;
  for (const std::string& item : items.first(std::min(most, items.size()))) {
    shown.push_back('"' + fit(item, kWidestCell) + '"');
  }
  const std::string rest =
      items.size() > most ? " and " + grouped(items.size() - most) + " more" : "";
  return joined(shown, ", ") + rest;
}

std::string bar(double share, std::size_t width, std::string_view empty) {
  constexpr std::array kEighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto eighths =
      static_cast<std::size_t>(std::lround(share * 8 * static_cast<double>(width)));
  std::string text;
  for (std::size_t cell = 0; cell < width; ++cell) text += cell < eighths / 8 ? "█" : empty;
  return empty.empty() ? text + kEighths[eighths % 8] : text;
}

std::size_t terminal_width(system::Standard stream) {
  const std::size_t width = system::terminal_columns(stream);
  return width > 1 ? width : kDefaultWidth;
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const Glyph glyph = first_glyph(text);
    width += glyph.cells;
    text.remove_prefix(glyph.bytes);
  }
  return width;
}

std::string fit(std::string_view text, std::size_t width) {
  constexpr std::size_t kMostBytesPerCell = 32;
  std::string shown = printable(text.substr(0, (width + 1) * kMostBytesPerCell));
  std::size_t cut = 0;
  for (std::size_t end = 0, used = 0; end < shown.size();) {
    const Glyph glyph = first_glyph(std::string_view(shown).substr(end));
    end += glyph.bytes;
    used += glyph.cells;
    if (used > width) return shown.substr(0, cut) + "…";
    if (used < width) cut = end;
  }
  return shown;
}

std::string wrapped(std::string_view text, std::size_t indent, std::size_t width) {
  std::string lines;
  std::size_t column = indent;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(text.size(), word.size() + 1));
    if (column > indent && column + 1 + width_of(word) > width) {
      lines.append("\n").append(indent, ' ');
      column = indent;
    } else if (column > indent) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += width_of(word);
  }
  return lines;
}

std::string Table::text() const {
  const std::size_t last = alignments_.size() - 1;
  std::vector<std::size_t> widths(alignments_.size());
  for (const auto& row : rows_) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width_of(fit(row[column], kWidestCell)));
    }
  }
  if (alignments_[last] == '<') {
    std::size_t used = 0;
    for (std::size_t column = 0; column < last; ++column) used += widths[column] + kGap;
    widths[last] = std::max(terminal_width(), used + kNarrowestLastCell) - used;
  }
  std::string text;
  for (const auto& row : rows_) {
    if (const auto before = lines_.find(&row - rows_.data()); before != lines_.end()) {
      text.append(printable(before->second)).append("\n");
    }
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string cell = fit(row[column], widths[column]);
      const std::string padding(widths[column] - width_of(cell), ' ');
      line.append(alignments_[column] == '<' ? cell + padding : padding + cell).append(kGap, ' ');
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

}  // namespace bayesift::cli
