#include "bayesift/suspect_table.hpp"

#include <algorithm>
#include <utility>

#include "bayesift/table_writer.hpp"
#include "io/output/probability.hpp"
#include "io/output/row_format.hpp"

namespace bayesift {

SuspectTable::SuspectTable(Reader& reader, const Execution& execution)
    : columns_(reader.columns().begin(), reader.columns().end()) {
  const Schema& schema = reader.schema();
  if (schema.text.size() == 1) text_column_ = column_named(schema.text[0]);
  if (schema.label_columns.empty()) {
    label_column_ = column_named(schema.label.empty() ? "label" : schema.label);
  }
  const auto keep_all = [&](const Batch& batch) {
    dataset_.append(batch.rows);
    for (std::size_t row = 0; row < batch.rows.size(); ++row) keep(batch, row);
  };
  reader.read({}, keep_all, execution);
}

std::size_t SuspectTable::column_named(const std::string& name) {
  const std::size_t column = std::ranges::find(columns_, name) - columns_.begin();
  if (column == columns_.size()) columns_.push_back(name);
  return column;
}

void SuspectTable::keep(const Batch& batch, std::size_t row) {
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    // The text and the label are written below, from wherever this row's file had them.
    if (column < batch.width && column != text_column_ && column != label_column_) {
      cells_ += batch.cell(row, column);
    }
    ends_.push_back(cells_.size());
    const bool has_type = column < batch.width && !batch.types.empty();
    types_.push_back(has_type ? batch.types[row * batch.width + column] : CellType::string);
  }
}

void SuspectTable::write(std::span<const Suspect> suspects, const Sink& sink,
                         const OutputOptions& options) const {
  const std::vector<std::string> added = {std::string(kOwnColumnPrefix) + "row", "suggested",
                                          "confidence"};
  std::vector<std::string> names = io::names_beside(columns_, added);
  names.insert(names.begin(), added[0]);
  names.insert(names.end(), added.begin() + 1, added.end());
  TableWriter writer(sink, std::move(names), options);
  for (const Suspect& suspect : suspects) {
    const std::string number = std::to_string(suspect.row + 1);
    std::vector<TableCell> row = {{number, CellType::number}};
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const std::size_t cell = suspect.row * columns_.size() + column;
      const std::string_view kept =
          std::string_view(cells_).substr(ends_[cell], ends_[cell + 1] - ends_[cell]);
      row.push_back(column == text_column_    ? TableCell{rows().texts[suspect.row]}
                    : column == label_column_ ? TableCell{rows().labels[suspect.row]}
                                              : TableCell{kept, types_[cell]});
    }
    std::string confidence;
    io::append_probability(confidence, suspect.confidence);
    row.insert(row.end(), {{suspect.suggested}, {confidence, CellType::number}});
    writer.add(row);
  }
  writer.finish();
}

}  // namespace bayesift
