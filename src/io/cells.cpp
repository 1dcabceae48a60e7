#include "bayesift/cells.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "bayesift/errors.hpp"
#include "count/labels.hpp"
#include "io/columns/names.hpp"
#include "io/columns/numbers.hpp"
#include "io/feed.hpp"
#include "io/formats/json_paths.hpp"
#include "io/labels/row_labels.hpp"
#include "io/messages.hpp"

namespace bayesift {

double number_in(std::string_view cell, std::string_view column) {
  if (const auto number = io::parse_number(cell, io::DecimalMark::unknown)) return *number;
  throw DataError(io::number_fault(cell, column));
}

std::vector<std::string_view> split_labels(std::string_view cell, const Options& options) {
  std::vector<std::string_view> labels;
  for_each_row_label(cell, options, [&](std::string_view label) { labels.push_back(label); });
  return labels;
}

std::string join_labels(std::span<const std::string> labels, const Options& options) {
  const auto holds_separator = [&](const std::string& label) {
    return label.find(options.label_separator) != std::string::npos;
  };
  const bool is_marked = options.multi_label && std::ranges::any_of(labels, holds_separator);
  std::string cell;
  for (const std::string& label : labels) {
    if (is_marked) {
      cell += kLabelMark;
    } else if (!cell.empty()) {
      cell += options.label_separator;
    }
    cell += label;
  }
  return cell;
}

LabelCells read_labels(const CellColumns& columns, bool are_named, const InputOptions& input,
                       const Options& options, const Model* model) {
  io::Request request{input, options, {}, true};
  if (model != nullptr) request = {input, model->options(), model->schema(), true, *model};
  io::ColumnSample table{.names = columns.names};
  io::ReadingPlan plan;
  plan.roles.are_labels_named = are_named;
  for (const std::vector<std::string>& cells : columns.cells) {
    plan.roles.labels.push_back(table.cells.size());
    table.cells.emplace_back(cells.begin(), cells.end());
  }
  table.originals = plan.roles.labels;
  plan_labels(table, {}, request, plan);
  request.options.multi_label |= model == nullptr && plan.needs_multi_label;

  LabelCells result;
  result.multi_label = request.options.multi_label;
  io::RowLabels reader(plan.label_form, request, table.names[0]);
  Arena arena;
  std::vector<std::string_view> cells(table.cells.size());
  for (std::size_t row = 0; row < table.rows() && result.problem.empty(); ++row) {
    std::ranges::transform(table.cells, cells.begin(), [&](auto& column) { return column[row]; });
    std::string_view labels;
    result.problem = reader.read(cells, labels, arena).value_or("");
    if (result.problem.empty()) result.cells.emplace_back(labels);
  }
  // Rows in memory are not skipped.
  if (const auto at = result.problem.find(", or add --skip-bad-rows"); at != std::string::npos) {
    result.problem.replace(at, std::string::npos, ", or drop the row.");
  }
  const std::vector<std::string> plain = reader.take_new_labels();
  if (const auto note = io::note_on_scores({plain.begin(), plain.end()}))
    result.notes.push_back(*note);
  return result;
}

std::vector<std::string> columns_of_conditions(const InputOptions& input) {
  std::vector<std::string> names;
  for (const std::string& text : input.where) names.push_back(io::Condition(text).column);
  return names;
}

std::vector<bool> meet_conditions(const CellColumns& columns, const InputOptions& input) {
  const io::RowFilter filter(input.where, columns.names);
  std::vector<bool> met(columns.cells.empty() ? 0 : columns.cells[0].size());
  for (std::size_t row = 0; row < met.size(); ++row) {
    met[row] = filter.keeps(
        [&](std::size_t column) -> std::string_view { return columns.cells[column][row]; });
  }
  return met;
}

Schema choose_columns(const Source& source, const InputOptions& input, const Options& options,
                      const Model* model) {
  io::Request request{input, options, {}, true};
  if (model != nullptr) request = {input, model->options(), model->schema(), true, *model};
  io::Feed feed(source, request);
  if (const std::uint64_t rows = feed.skipped_rows(); rows > input.skip_rows.value_or(0)) {
    throw DataError(fmt::format("{}: the header goes on for {} more. Add --skip-rows {}.",
                                feed.table().name(), counted(rows, "row"), rows));
  }
  feed.choose_columns(request);
  Schema schema = schema_of(feed.roles(), feed.sample());
  if (feed.roles().labels.size() > 1 && schema.label_columns.empty()) {
    for (const std::size_t column : feed.roles().labels)
      schema.label_columns.push_back(feed.sample().names[column]);
  }
  return schema;
}

std::optional<std::size_t> find_column_name(std::span<const std::string> names,
                                            std::string_view name) {
  return io::find_name(names, name);
}

std::optional<std::size_t> find_label_heading(std::span<const std::string> names) {
  const auto best = std::ranges::max_element(names, {}, io::label_hint);
  if (best == names.end() || io::label_hint(*best) < io::Hint::usual) return {};
  return best - names.begin();
}

std::optional<std::string> nested_json(std::string_view json, std::string_view path) {
  Arena arena;
  const auto value = io::find_nested(json, path, arena);
  return value ? std::optional<std::string>(*value) : std::nullopt;
}

}  // namespace bayesift
