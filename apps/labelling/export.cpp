#include "labelling/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

#include "bayesift/table_writer.hpp"

namespace bayesift::labelling {
namespace {

std::string json_list(std::span<const std::string> names) {
  std::string list;
  for (const std::string& name : names)
    append_json_string(list.append(list.empty() ? 0 : 1, ','), name);
  return fmt::format("[{}]", list);
}

/// As `predict` writes them.
std::string label_cell(std::span<const std::string> names, bool several) {
  const auto has_bar = [](const std::string& name) { return name.find('|') != name.npos; };
  if (several && std::ranges::any_of(names, has_bar)) return json_list(names);
  return fmt::format("{}", fmt::join(names, "|"));
}

}  // namespace

std::string labels_csv(const Work& work) {
  std::vector<Row> rows(work.labelled().begin(), work.labelled().end());
  std::ranges::sort(rows);
  std::string csv;
  TableWriter writer({.write = [&](std::string_view bytes) { csv += bytes; }},
                     {"bayesift_row", "text", "label"}, {.format = OutputFormat::csv, .bom = true});
  for (const Row row : rows) {
    const std::vector<std::string> names = work.label_names(row);
    const std::string number = std::to_string(row + 1);
    const std::string label = work.record().several ? json_list(names) : names[0];
    const TableCell cells[] = {{number}, {work.table().text(row)}, {label}};
    writer.add(cells);
  }
  writer.finish();
  return csv;
}

void write_all_rows(const Folder& folder, const Work& work, const Model& model, const Sink& sink,
                    const OutputOptions& options, const Execution& execution) {
  const Layout& layout = work.record().layout;
  std::vector<std::string> header = layout.columns;
  header.insert(header.end(), {"bayesift_label", "bayesift_confidence", "bayesift_labelled_by"});
  TableWriter writer(sink, header, options);
  const Predictions predictions = model.predict(work.table().texts.rows(), {}, execution);

  std::vector<TableCell> line;
  for_each_row(folder, layout, [&](Row row, std::span<const std::string_view> cells) {
    std::vector<std::string> names = work.label_names(row);
    std::string confidence;
    std::string_view by;
    if (work.is_labelled(row)) {
      by = work.status(row) == Status::from_file ? "file" : "person";
    } else if (!predictions[row].blank) {
      for (const Guess& guess : predictions[row].chosen) {
        names.push_back(model.classes()[guess.class_index].label);
      }
      confidence = fmt::format("{:.4f}", predictions[row].answer().probability);
      by = "model";
    }
    const std::string label = label_cell(names, work.record().several);
    line.clear();
    for (std::size_t at = 0; at < cells.size(); ++at) {
      line.push_back({cells[at], cells[at].empty() ? CellType::string : layout.types[at]});
    }
    line.insert(
        line.end(),
        {{label}, {confidence, confidence.empty() ? CellType::string : CellType::number}, {by}});
    writer.add(line);
  });
  writer.finish();
}

}  // namespace bayesift::labelling
