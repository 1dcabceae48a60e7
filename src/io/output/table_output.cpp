#include "io/output/table_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/file_names.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/output_file.hpp"
#include "bayesift/table_writer.hpp"
#include "bayesift/wording.hpp"
#include "io/formula_guard.hpp"
#include "io/output/escape.hpp"
#include "io/output/probability.hpp"

namespace bayesift::io {
namespace {

OutputFormat format_named_by(std::string_view ending) {
  if (ending == ".csv") return OutputFormat::csv;
  if (ending == ".tsv" || ending == ".tab") return OutputFormat::tsv;
  if (ending == ".jsonl" || ending == ".ndjson" || ending == ".json") return OutputFormat::jsonl;
  return ending == ".xlsx" ? OutputFormat::xlsx : OutputFormat::automatic;
}

OutputFormat choose_format(const Sink& sink, OutputFormat asked) {
  require_fitting_name(sink.name, Content::rows);
  const OutputFormat named = format_named_by(endings_of(sink.name).format);
  if (asked == OutputFormat::xlsx && sink.is_terminal) {
    throw UsageError("a workbook cannot be shown on a terminal. Name a file with -o.");
  }
  if (named == OutputFormat::automatic) return asked == named ? OutputFormat::csv : asked;
  if (asked == OutputFormat::automatic) return named;
  if ((asked == OutputFormat::xlsx) == (named == OutputFormat::xlsx)) return asked;
  throw UsageError(fmt::format(
      "{}: the name says another format than was asked for. Drop --format, or change the ending.",
      sink.name));
}

}  // namespace

TableOutput::TableOutput(Sink sink, const OutputOptions& options)
    : sink_(std::move(sink)),
      format_(choose_format(sink_, options.format)),
      delimiter_(format_ == OutputFormat::tsv ? '\t' : ','),
      has_raw_cells_(options.raw_cells),
      has_bom_(options.bom) {
  if (!sink_.write) sink_.write = [](std::string_view) {};
  if (const std::string ending = endings_of(sink_.name).compression; !ending.empty()) {
    compressor_.emplace(ending, std::move(sink_.write));
    compressor_->start_file("rows");
    sink_.write = [this](std::string_view bytes) { compressor_->write(bytes); };
  }
  if (format_ == OutputFormat::xlsx) {
    workbook_.emplace(sink_.write, sink_.name.empty() ? "the workbook" : sink_.name);
  }
}

std::string TableOutput::header(std::span<const std::string> names) {
  is_marked_ = std::ranges::any_of(
      names, [](const std::string& name) { return name.starts_with(kOwnColumnPrefix); });
  std::string out = has_bom_ && !workbook_ ? "\uFEFF" : "";
  for (const std::string& name : names) add_cell(out, name);
  end_row(out);
  return out;
}

void TableOutput::add_cell(std::string& out, std::string_view text, CellType type) const {
  if (workbook_) return WorkbookWriter::pack_cell(out, text, type);
  std::string shown;
  if (sink_.is_terminal) text = shown = printable(text);
  const bool is_guarded = !has_raw_cells_ && (is_formula(text) || (is_marked_ && has_guard(text)));
  if (is_guarded) guarded_cells_.fetch_add(1, std::memory_order_relaxed);
  append_quoted(out, is_guarded ? "'" : "", text, delimiter_, has_raw_cells_);
  out += delimiter_;
}

void TableOutput::add_probability(std::string& out, double probability) const {
  if (workbook_) {
    std::string digits;
    append_probability(digits, probability);
    return add_cell(out, digits, CellType::number);
  }
  append_probability(out, probability);
  out += delimiter_;
}

void TableOutput::end_row(std::string& out) const {
  if (workbook_) return WorkbookWriter::pack_row_end(out);
  out.back() = '\n';
}

void TableOutput::write(std::string_view rows) {
  if (workbook_) return workbook_->write(rows);
  if (!rows.empty()) sink_.write(rows);
}

void TableOutput::finish() {
  if (workbook_) workbook_->finish();
  if (compressor_) compressor_->finish();
  if (guarded_cells_ == 0 || is_marked_ || !sink_.note) return;
  sink_.note(fmt::format(
      "Put an apostrophe before {} that a spreadsheet would run as a formula. --raw-cells or a "
      ".xlsx file keeps every text as it is.",
      counted(guarded_cells_, "cell")));
}

}  // namespace bayesift::io
