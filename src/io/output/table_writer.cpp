#include "bayesift/table_writer.hpp"

#include <fmt/core.h>

#include <utility>

#include "bayesift/errors.hpp"
#include "bayesift/wording.hpp"
#include "io/bytes/encoding.hpp"
#include "io/columns/numbers.hpp"
#include "io/output/table_output.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kBlockBytes = 64 << 10;

void append_json_line(std::string& out, std::span<const std::string> keys,
                      std::span<const TableCell> row) {
  for (std::size_t column = 0; column < row.size(); ++column) {
    const auto& [text, type] = row[column];
    out += column == 0 ? '{' : ',';
    append_json_string(out, keys[column]);
    out += ':';
    if (type != CellType::string && io::is_json_number(text)) {
      out += text;
    } else {
      append_json_string(out, text);
    }
  }
  out += "}\n";
}

void require_utf8(std::string_view text) {
  if (!io::is_utf8(text)) throw DataError("a cell to be written is not UTF-8.");
}

}  // namespace

struct TableWriter::State {
  State(Sink sink, const OutputOptions& options) : output(std::move(sink), options) {}

  io::TableOutput output;
  std::vector<std::string> columns;
  std::string rows;
};

TableWriter::TableWriter(Sink sink, std::vector<std::string> columns, const OutputOptions& options)
    : state_(std::make_unique<State>(std::move(sink), options)) {
  if (columns.empty()) throw UsageError("a table needs a column.");
  for (const std::string& name : columns) require_utf8(name);
  if (state_->output.format() != OutputFormat::jsonl) state_->rows = state_->output.header(columns);
  state_->columns = std::move(columns);
}

TableWriter::TableWriter(TableWriter&&) noexcept = default;
TableWriter& TableWriter::operator=(TableWriter&&) noexcept = default;
TableWriter::~TableWriter() = default;

void TableWriter::add(std::span<const TableCell> row) {
  auto& [output, columns, rows] = *state_;
  if (row.size() != columns.size()) {
    throw UsageError(fmt::format("a row has {}, and the table {}.", counted(row.size(), "cell"),
                                 counted(columns.size(), "column")));
  }
  for (const TableCell& cell : row) require_utf8(cell.text);
  if (output.format() == OutputFormat::jsonl) {
    append_json_line(rows, columns, row);
  } else {
    for (const TableCell& cell : row) output.add_cell(rows, cell.text, cell.type);
    output.end_row(rows);
  }
  if (rows.size() < kBlockBytes) return;
  output.write(rows);
  rows.clear();
}

void TableWriter::finish() {
  state_->output.write(std::exchange(state_->rows, {}));
  state_->output.finish();
}

}  // namespace bayesift
