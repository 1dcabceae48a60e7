#include <fmt/core.h>

#include <algorithm>

#include "io/formats/workbook.hpp"
#include "io/limits.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

/// Excel allows half as many.
constexpr std::size_t kMaxRows = 1 << 21;

/// 0 for "A7", 26 for "AA7".
std::size_t column_of(std::string_view reference) {
  std::size_t number = 0;
  for (const char letter : reference.substr(0, 4)) {
    if (letter < 'A' || letter > 'Z') break;
    number = number * 26 + (letter - 'A' + 1);
  }
  return number - 1;
}

/// XML can only be parsed from its start, so `take` does all the work.
class SheetTable final : public Table {
 public:
  SheetTable(std::shared_ptr<const Workbook> book, const Workbook::Sheet& sheet,
             const std::string& name)
      : Table(book->sheets.size() > 1 ? fmt::format("{}, sheet {}", name, in_quotes(sheet.name))
                                      : name,
              {.is_ragged = true}),
        book_(std::move(book)),
        xml_(book_->archive.open(sheet.part),
             {[this](const XmlTag& tag) { open(tag); },
              [this](std::string_view element) { close(element); },
              [this](std::string_view piece) { value_.add(piece); }}) {}

  bool take(Chunk& chunk) override {
    records_ = &chunk.records;
    records_->clear();
    const std::uint64_t goal = expanded_ + 2 * kChunkBytes;
    chunk.is_last = false;
    while (expanded_ < goal && !chunk.is_last) chunk.is_last = !xml_.read_more();
    return !records_->list.empty();
  }

  void parse(Chunk&) const override {}
  std::string place(std::uint64_t line) const override {
    return fmt::format("{}, row {}", name(), line + 1);
  }
  std::uint64_t consumed() const override { return xml_.consumed(); }

 private:
  struct Cell {
    std::size_t column;
    std::size_t end;
  };

  void open(const XmlTag& tag) {
    value_.open(tag);
    if (tag.name == "row") {
      row_ = std::max(row_ + 1, to_index(tag["r"]));
      if (row_ > kMaxRows) {
        throw Unreadable(fmt::format("the sheet has more than the limit of {} rows.", kMaxRows));
      }
      next_column_ = 0;
    } else if (tag.name == "c") {
      const std::string_view reference = tag["r"];
      if (!reference.empty()) next_column_ = std::max(next_column_, column_of(reference));
      if (next_column_ >= kMaxColumns) {
        throw Unreadable(fmt::format("a row has more than the limit of {} columns.", kMaxColumns));
      }
      type_ = tag["t"];
      style_ = to_index(tag["s"]);
      value_.text.clear();
    }
  }

  void close(std::string_view element) {
    value_.close(element);
    if (element == "c") end_cell();
    if (element == "row" && !cells_.empty()) end_row();
  }

  void end_cell() {
    const std::string_view text = book_->cell_text(type_, style_, value_.text);
    if (row_text_.size() + text.size() > kMaxRecordBytes) {
      throw Unreadable(
          fmt::format("a row is longer than the limit of {} MB.", kMaxRecordBytes / kMegabyte));
    }
    row_text_ += text;
    if (!text.empty() && next_column_ < kMaxColumns)
      cells_.push_back({next_column_, row_text_.size()});
    ++next_column_;
  }

  void end_row() {
    // Shared strings and empty cells cost the file next to nothing, so they count as expansion.
    const std::size_t width = std::ranges::max(cells_, {}, &Cell::column).column + 1;
    expanded_ += row_text_.size() + width * sizeof(std::string_view);
    check_expansion(expanded_ / 4, book_->archive.stored_size());
    for (; rows_ended_ + 1 < row_; ++rows_ended_) records_->end_record(records_->lines++);
    const std::string_view text = records_->arena.keep(row_text_);
    const std::size_t first = records_->cells.size();
    records_->cells.resize(first + width);
    std::size_t begin = 0;
    for (const Cell& cell : cells_) {
      records_->cells[first + cell.column] = text.substr(begin, cell.end - begin);
      begin = cell.end;
    }
    records_->end_record(records_->lines++);
    rows_ended_ = row_;
    cells_.clear();
    row_text_.clear();
  }

  std::shared_ptr<const Workbook> book_;
  XmlReader xml_;
  Records* records_ = nullptr;
  std::uint64_t expanded_ = 0;
  /// Rows count from 1.
  std::size_t row_ = 0;
  std::size_t rows_ended_ = 0;
  std::string row_text_;
  std::vector<Cell> cells_;
  std::size_t next_column_ = 0;
  std::string type_;
  std::size_t style_ = 0;
  CellText value_;
};

}  // namespace

std::unique_ptr<Table> open_sheet(std::shared_ptr<const Workbook> book, std::size_t sheet,
                                  const std::string& name) {
  const Workbook::Sheet& chosen = book->sheets[sheet];
  return std::make_unique<SheetTable>(std::move(book), chosen, name);
}

}  // namespace bayesift::io
