#include "io/formula_guard.hpp"

#include <algorithm>
#include <utility>

#include "base/strings.hpp"
#include "bayesift/table_writer.hpp"
#include "io/columns/numbers.hpp"
#include "io/formats/table.hpp"

namespace bayesift::io {
namespace {

class UnguardedTable final : public Table {
 public:
  explicit UnguardedTable(std::unique_ptr<Table> table)
      : Table(table->name(), table->shape()), table_(std::move(table)) {}

  bool take(Chunk& chunk) override { return table_->take(chunk); }
  void parse(Chunk& chunk) const override {
    table_->parse(chunk);
    for (std::string_view& cell : chunk.records.cells) {
      if (has_guard(cell)) cell.remove_prefix(1);
    }
  }
  std::uint64_t consumed() const override { return table_->consumed(); }
  bool is_live() const override { return table_->is_live(); }
  bool ready(int milliseconds) override { return table_->ready(milliseconds); }

 private:
  std::unique_ptr<Table> table_;
};

}  // namespace

bool is_formula(std::string_view cell) {
  if (cell.empty() || (cell[0] >= 'A' && cell[0] <= 'z')) return false;
  if (cell.starts_with('\t') || cell.starts_with('\r')) return true;
  cell = trim(cell);
  if (cell.size() < 2 || std::string_view("=+-@").find(cell[0]) == cell.npos) return false;
  return !parse_number(cell, DecimalMark::point);
}

bool has_guard(std::string_view cell) {
  return cell.starts_with('\'') &&
         is_formula(cell.substr(std::min(cell.find_first_not_of('\''), cell.size())));
}

bool is_marked_as_ours(std::string_view head) {
  const std::string_view line = head.substr(0, head.find_first_of("\r\n"));
  const std::size_t mark = line.find(kOwnColumnPrefix);
  return mark == 0 ||
         (mark != line.npos && std::string_view(",;\t\"").find(line[mark - 1]) != line.npos);
}

std::unique_ptr<Table> without_guards(std::unique_ptr<Table> table) {
  return std::make_unique<UnguardedTable>(std::move(table));
}

}  // namespace bayesift::io
