#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "io/formats/sheet_survey.hpp"
#include "io/formats/workbook.hpp"
#include "io/limits.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

/// Excel allows half as many.
constexpr std::size_t kMaxRows = 1 << 21;
constexpr std::size_t kLongestFormula = 32 << 10;

/// XML can only be parsed from its start, so `take` does all the work.
class SheetTable final : public Table {
 public:
  SheetTable(std::shared_ptr<const Workbook> book, const Workbook::Sheet& sheet,
             const std::string& name, Look look)
      : Table(book->sheets.size() > 1 ? fmt::format("{}, sheet {}", name, in_quotes(sheet.name))
                                      : name,
              {.is_ragged = true}),
        book_(std::move(book)),
        look_(look),
        part_(sheet.part),
        xml_(book_->open(part_), {[this](const XmlTag& tag) { open(tag); },
                                  [this](std::string_view element) { close(element); },
                                  [this](std::string_view piece) { add_text(piece); }}) {}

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
  /// The cells of a row that hold something, from left to right.
  struct Row {
    struct Cell {
      std::size_t column;
      std::size_t begin;
      std::size_t size;
      CellType type;
    };

    void add(std::size_t column, Workbook::Value value) {
      if (text.size() + value.text.size() > kMaxRecordBytes) {
        throw Unreadable(
            fmt::format("a row is longer than the limit of {} MB.", kMaxRecordBytes / kMegabyte));
      }
      cells.push_back({column, text.size(), value.text.size(), value.type});
      text += value.text;
    }

    std::vector<Cell> cells;
    std::string text;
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
      formula_.clear();
    } else if (tag.name == "f") {
      formula_.assign(1, '=');
    }
    is_in_formula_ = tag.name == "f";
  }

  void add_text(std::string_view piece) {
    value_.add(piece);
    if (is_in_formula_ && formula_.size() < kLongestFormula) formula_ += piece;
  }

  void close(std::string_view element) {
    value_.close(element);
    is_in_formula_ = false;
    if (element == "c") end_cell();
    if (element == "row" && !current_.cells.empty()) end_row();
  }

  void end_cell() {
    if (next_column_ < kMaxColumns) {
      const Workbook::Value value = lacks_result() ? Workbook::Value{formula_, CellType::uncomputed}
                                                   : book_->value_of(type_, style_, value_.text);
      if (!value.text.empty()) current_.add(next_column_, value);
    }
    ++next_column_;
  }

  /// A program that writes formulas without computing them stores no result, or 0 for all.
  bool lacks_result() {
    if (formula_.empty() || look_ == Look::glance) return false;
    if (value_.text.empty() && type_ != "str") return true;
    if (!book_->awaits_computing || (!value_.text.empty() && value_.text != "0")) return false;
    if (computed_columns_.empty()) computed_columns_ = find_computed_columns(book_->open(part_));
    return !computed_columns_[next_column_];
  }

  /// Only the first row of a merged cell stores the value that the sheet shows for them all.
  void fill_merged_cells() {
    const std::size_t own_cells = current_.cells.size();
    std::size_t own = 0;
    for (const Row::Cell& cell : above_.cells) {
      while (own < own_cells && current_.cells[own].column < cell.column) ++own;
      if (own < own_cells && current_.cells[own].column == cell.column) continue;
      if (!merged_) merged_.emplace(book_->open(part_));
      if (!merged_->are_joined(cell.column, rows_ended_, row_)) continue;
      current_.add(cell.column,
                   {std::string_view(above_.text).substr(cell.begin, cell.size), cell.type});
    }
    if (current_.cells.size() > own_cells)
      std::ranges::sort(current_.cells, {}, &Row::Cell::column);
  }

  void end_row() {
    if (look_ == Look::whole) fill_merged_cells();
    // Shared strings and empty cells cost the file next to nothing, so they count as expansion.
    const std::size_t width = std::ranges::max(current_.cells, {}, &Row::Cell::column).column + 1;
    expanded_ += current_.text.size() + width * sizeof(std::string_view);
    check_expansion(expanded_ / 4, book_->archive.stored_size());
    for (; rows_ended_ + 1 < row_; ++rows_ended_) records_->end_record(records_->lines++);
    const std::string_view text = records_->arena.keep(current_.text);
    const std::size_t first = records_->cells.size();
    records_->cells.resize(first + width);
    records_->types.resize(first + width, CellType::string);
    for (const Row::Cell& cell : current_.cells) {
      records_->cells[first + cell.column] = text.substr(cell.begin, cell.size);
      records_->types[first + cell.column] = cell.type;
    }
    records_->end_record(records_->lines++);
    rows_ended_ = row_;
    std::swap(above_, current_);
    current_.cells.clear();
    current_.text.clear();
  }

  std::shared_ptr<const Workbook> book_;
  Look look_;
  std::string part_;
  XmlReader xml_;
  std::optional<MergedCells> merged_;
  std::vector<bool> computed_columns_;
  Records* records_ = nullptr;
  std::uint64_t expanded_ = 0;
  /// Rows count from 1.
  std::size_t row_ = 0;
  std::size_t rows_ended_ = 0;
  Row above_;
  Row current_;
  std::size_t next_column_ = 0;
  std::string type_;
  std::size_t style_ = 0;
  CellText value_;
  /// The formula of the current cell, which is empty if it has none.
  std::string formula_;
  bool is_in_formula_ = false;
};

}  // namespace

std::unique_ptr<Table> open_sheet(std::shared_ptr<const Workbook> book, std::size_t sheet,
                                  const std::string& name, Look look) {
  const Workbook::Sheet& chosen = book->sheets[sheet];
  return std::make_unique<SheetTable>(std::move(book), chosen, name, look);
}

}  // namespace bayesift::io
