#include "io/labels/row_labels.hpp"

#include <fmt/core.h>

#include "io/messages.hpp"

namespace bayesift::io {
namespace {

constexpr std::size_t kMostKeptBytes = 2 << 20;
/// About what the table takes for one entry, beside its strings.
constexpr std::size_t kEntryBytes = 64;

}  // namespace

std::string_view RowLabels::joined_key(Cells cells) {
  std::size_t size = cells.size();
  for (const std::string_view cell : cells) size += cell.size();
  // The byte that is left after each cell is in no UTF-8.
  key_.assign(size, '\xFF');
  char* next = key_.data();
  for (const std::string_view cell : cells) {
    for (const char byte : cell) *next++ = byte;
    ++next;
  }
  return key_;
}

RowLabels::Problem RowLabels::read(Cells cells, std::string_view& labels, Arena& arena) {
  if (Problem problem = parser_.parse(cells)) return problem;
  if (Problem problem = check_count()) return problem;
  const std::string joined = parser_.joined();
  const std::string_view key = key_of(cells);
  const std::size_t bytes = key.size() + joined.size() + kEntryBytes;
  if (kept_bytes_ + bytes > kMostKeptBytes || trim(cells[0]) == column_) {
    labels = arena.keep(joined);
    return {};
  }
  kept_bytes_ += bytes;
  labels = kept_.keep(joined);
  made_.emplace(kept_.keep(key), labels);
  if (parser_.is_plain() && !joined.empty()) new_labels_.push_back(joined);
  return {};
}

RowLabels::Problem RowLabels::check_count() const {
  const std::vector<std::string>& labels = parser_.labels();
  if (labels.size() == 1 || request_.options.multi_label) return {};
  if (labels.size() > 1) {
    return fmt::format("the row has several labels, {}. Train with --multi-label.", listed(labels));
  }
  if (form_.is_spaced) {
    return "no word of the line starts with __label__. Give it a label, or add --skip-bad-rows.";
  }
  if (parser_.is_marked()) {
    return "no label applies to the row. Train with --multi-label, or add --skip-bad-rows.";
  }
  return fmt::format("the row has no label in the column {}. Fill it in, or add --skip-bad-rows.",
                     in_quotes(column_));
}

}  // namespace bayesift::io
