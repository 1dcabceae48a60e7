#include "labelling/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <map>
#include <random>
#include <utility>

#include "bayesift/cells.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/table_writer.hpp"
#include "bayesift/wording.hpp"

namespace bayesift::labelling {
namespace {

constexpr std::size_t kMaxRows = 2'000'000;
constexpr std::size_t kMaxBytes = 1'000'000'000;

/// Before the user's columns stand the row's number, from 1, and the numbers of its given labels.
constexpr std::string_view kRowColumn = "bayesift_row";
constexpr std::size_t kOwnColumns = 2;
/// In place of those numbers, for a row to which no label applies.
constexpr std::string_view kNoLabel = "none";

bool is_blank(std::string_view text) { return text.find_first_not_of(" \t\r\n") == text.npos; }

std::vector<std::string> text_columns_of(const Source& source, const InputOptions& input) {
  if (!input.text_columns.empty()) return input.text_columns;
  std::vector<std::string> names;
  for (const ColumnPreview& column : preview_columns(source, input)) {
    if (column.is_text) names.push_back(column.name);
  }
  return names;
}

/// Those that `input` names, with any that repeat their heading. Throws where `train` would refuse
/// them.
std::vector<std::size_t> label_columns_of(const Source& source, InputOptions input,
                                          const Options& options, const Reader& reader) {
  if (input.label_column.empty() && input.label_columns.empty()) return {};
  const Schema named = choose_columns(source, input, options, nullptr);
  if (named.label.empty()) return reader.find_columns(named.label_columns, "label-columns");
  try {
    input.label_column.clear();
    const Schema guessed = choose_columns(source, input, options, nullptr);
    if (guessed.label == named.label && !guessed.label_columns.empty()) {
      return reader.find_columns(guessed.label_columns, "label-columns");
    }
  } catch (const DataError&) {
    // Then the column stands alone.
  }
  return {reader.find_column(named.label, "label-column")};
}

/// Every cell of a file, as the texts of a dataset, row after row.
Dataset read_cells(Reader& reader, Layout& layout) {
  Dataset cells;
  std::size_t bytes = 0;
  std::vector<std::optional<CellType>> types(layout.columns.size());
  layout.rows = reader.read({}, [&](const Batch& batch) {
    for (const std::string_view cell : batch.cells) bytes += cell.size() + sizeof(std::string_view);
    if (batch.first_row + batch.rows.size() > kMaxRows || bytes > kMaxBytes) {
      throw DataError(fmt::format(
          "{}: it has over {} or 1 GB. Label a sample of it, and give the rest to that model.",
          layout.name, counted(kMaxRows, "row")));
    }
    cells.append({.texts = batch.cells});
    for (std::size_t at = 0; at < batch.types.size(); ++at) {
      std::optional<CellType>& type = types[at % batch.width];
      if (batch.cells[at].empty()) continue;
      type = type.value_or(batch.types[at]) == batch.types[at] ? batch.types[at] : CellType::string;
    }
  });
  for (const auto& type : types) layout.types.push_back(type.value_or(CellType::string));
  return cells;
}

/// For each row, its cell in the column of given labels. It adds their names to the record.
std::vector<std::string> read_given(const Dataset& cells, std::span<const std::size_t> columns,
                                    const InputOptions& input, Options options, Import& import) {
  Record& record = import.record;
  const Layout& layout = record.layout;
  CellColumns filled{{}, std::vector<std::vector<std::string>>(columns.size())};
  for (const std::size_t column : columns) {
    filled.names.push_back(layout.columns[column]);
    if (layout.types[column] != CellType::uncomputed) continue;
    throw DataError(fmt::format(
        "{}: the formulas in \"{}\" were never computed. Open it in a spreadsheet and save it.",
        layout.name, layout.columns[column]));
  }
  std::vector<Row> rows;
  for (Row row = 0; row < layout.rows; ++row) {
    const auto own = cells.rows().texts.subspan(row * layout.columns.size());
    if (std::ranges::all_of(columns, [&](std::size_t at) { return is_blank(own[at]); })) continue;
    rows.push_back(row);
    for (std::size_t at = 0; at < columns.size(); ++at) {
      filled.cells[at].emplace_back(own[columns[at]]);
    }
  }
  std::vector<std::string> given(layout.rows);
  if (rows.empty()) return given;

  const LabelCells labels =
      read_labels(filled, !input.label_columns.empty(), input, options, nullptr);
  if (!labels.problem.empty()) {
    throw DataError(fmt::format("{}, row {}: {}", layout.name,
                                grouped(rows[labels.cells.size()] + 1), labels.problem));
  }
  import.notes.insert(import.notes.end(), labels.notes.begin(), labels.notes.end());
  record.several = options.multi_label = labels.multi_label;
  std::map<std::string_view, std::size_t> counts;
  for (const std::string& cell : labels.cells) {
    for (const std::string_view name : split_labels(cell, options)) ++counts[name];
  }
  std::map<std::string_view, std::uint32_t> ids;
  for (const auto& [name, count] : counts) {
    // Of the spellings that differ by letter case, the commonest names the label.
    std::string& kept = record.names[ids[name] = record.add_label(name)];
    if (const auto other = counts.find(kept); other != counts.end() && other->second < count) {
      kept = name;
    }
  }
  for (std::size_t at = 0; at < rows.size(); ++at) {
    LabelIds own;
    for (const auto name : split_labels(labels.cells[at], options)) own.push_back(ids[name]);
    given[rows[at]] = own.empty() ? kNoLabel : fmt::format("{}", fmt::join(own, " "));
  }
  return given;
}

std::string rows_csv(const Layout& layout, const Dataset& cells,
                     std::span<const std::string> given) {
  std::vector<std::string> header = {std::string(kRowColumn), "bayesift_given"};
  header.insert(header.end(), layout.columns.begin(), layout.columns.end());
  std::string csv;
  TableWriter writer({.write = [&](std::string_view bytes) { csv += bytes; }}, header,
                     {.format = OutputFormat::csv, .bom = true});
  std::vector<TableCell> line;
  for (Row row = 0; row < layout.rows; ++row) {
    const std::string number = std::to_string(row + 1);
    line = {{number}, {given[row]}};
    const std::size_t width = layout.columns.size();
    for (const auto cell : cells.rows().texts.subspan(row * width, width)) line.push_back({cell});
    writer.add(line);
  }
  writer.finish();
  return csv;
}

[[noreturn]] void refuse_changed(const Folder& folder) {
  throw DataError(fmt::format(
      "{}: it has been changed, so the labels no longer fit its rows. Restore it, or start a new "
      "folder from labels.csv.",
      folder.file(kRowsFile).string()));
}

/// Visits each row with all of its cells.
template <class Visit>
void read_rows(const Folder& folder, const Layout& layout, Visit visit) {
  InputOptions input = rows_input(layout);
  input.text_columns = {std::string(kRowColumn)};
  Reader reader = Reader::for_predicting({{folder.file(kRowsFile).string()}}, input, Schema{});
  if (reader.columns().size() != kOwnColumns + layout.columns.size()) refuse_changed(folder);
  const std::uint64_t rows = reader.read({}, [&](const Batch& batch) {
    for (std::size_t at = 0; at < batch.rows.size(); ++at) {
      const std::uint64_t row = batch.first_row + at;
      if (row >= layout.rows || batch.cell(at, 0) != std::to_string(row + 1)) {
        refuse_changed(folder);
      }
      visit(row, batch.cells.subspan(at * batch.width, batch.width));
    }
  });
  if (rows != layout.rows) refuse_changed(folder);
}

std::optional<LabelIds> parse_given(std::string_view cell, const Folder& folder,
                                    const Record& record) {
  if (cell.empty()) return {};
  LabelIds ids;
  while (!cell.empty() && cell != kNoLabel) {
    std::uint32_t& id = ids.emplace_back();
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), id);
    if (error != std::errc() || id >= record.names.size()) refuse_changed(folder);
    cell.remove_prefix(std::min<std::size_t>(end + 1 - cell.data(), cell.size()));
  }
  return ids;
}

/// The same on every system, which std::shuffle is not.
void shuffle(std::vector<Row>& rows) {
  std::mt19937_64 draws(rows.size());
  for (std::size_t left = rows.size(); left > 1; --left) {
    std::swap(rows[left - 1], rows[draws() % left]);
  }
}

}  // namespace

Import import_rows(const Source& source, const InputOptions& input, const Options& options) {
  Reader reader = Reader::for_predicting({source}, input, Schema{});
  Import import{{.several = options.multi_label}, {}, {}};
  Layout& layout = import.record.layout;
  layout.id = random_id();
  layout.name = source.path.substr(0, source.path.find_last_not_of("/\\") + 1);
  layout.name.erase(0, layout.name.find_last_of("/\\") + 1);
  layout.text_columns = reader.find_columns(text_columns_of(source, input), "text-column");
  const std::vector<std::size_t> label_columns = label_columns_of(source, input, options, reader);
  if (std::ranges::find_first_of(label_columns, layout.text_columns) != label_columns.end()) {
    throw UsageError("One column cannot hold both the text and the labels. Choose another.");
  }
  for (const std::string& name : reader.columns()) {
    layout.columns.push_back(name.starts_with(kOwnColumnPrefix) ? "input_" + name : name);
  }

  const Dataset cells = read_cells(reader, layout);
  if (layout.rows == 0) throw DataError(layout.name + ": there are no rows in it.");
  import.notes = reader.notes();
  import.rows_csv =
      rows_csv(layout, cells, read_given(cells, label_columns, input, options, import));
  return import;
}

InputOptions rows_input(const Layout& layout) {
  InputOptions input{
      .format = InputFormat::csv, .delimiter = ",", .quote = "\"", .header = true, .skip_rows = 0};
  for (const std::size_t column : layout.text_columns) {
    input.text_columns.push_back(layout.columns[column]);
  }
  return input;
}

Table load_table(const Folder& folder, const Record& record) {
  Table table;
  if (record.layout.rows == 0) return table;
  std::vector<std::string> texts;
  read_rows(folder, record.layout, [&](Row row, std::span<const std::string_view> cells) {
    std::string& text = texts.emplace_back();
    for (const std::size_t column : record.layout.text_columns) {
      text.append(text.empty() ? "" : "\n").append(cells[kOwnColumns + column]);
    }
    if (!is_blank(text)) table.order.push_back(row);
    table.given.push_back(parse_given(cells[1], folder, record));
  });
  table.texts.append({.texts = std::vector<std::string_view>(texts.begin(), texts.end())});
  shuffle(table.order);
  return table;
}

void for_each_row(const Folder& folder, const Layout& layout,
                  const std::function<void(Row, std::span<const std::string_view>)>& visit) {
  read_rows(folder, layout, [&](Row row, std::span<const std::string_view> cells) {
    visit(row, cells.subspan(kOwnColumns));
  });
}

}  // namespace bayesift::labelling
