#include "bayesift/cells.hpp"

#include <fmt/core.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bayesift/errors.hpp"
#include "bayesift/model.hpp"
#include "options.hpp"
#include "rows.hpp"

namespace bayesift::python {
namespace {

using namespace nb::literals;
using Names = std::vector<std::string>;
using Table = std::vector<std::vector<std::string>>;

/// Adapts `input` to a sample of a table that Python's csv module wrote. Any rows to skip are
/// already gone from it.
InputOptions for_sample(InputOptions input) {
  input.format = InputFormat::csv;
  input.delimiter = ",";
  input.quote = "\"";
  input.header = true;
  input.encoding = {};
  input.skip_bad_rows = true;
  input.label_from_file_name = false;
  if (input.skip_rows) input.skip_rows = 0;
  return input;
}

std::vector<std::size_t> find_text_columns(std::string_view sample, const Schema& schema) {
  const std::vector<ColumnPreview> columns = preview_columns({"X", sample}, for_sample({}), schema);
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (columns[index].is_text) found.push_back(index);
  }
  return found;
}

Options separated_by(const std::string& separator) {
  return {.multi_label = true, .label_separator = separator};
}

}  // namespace

void bind_cells(nb::module_& module) {
  module.def("spelled", [](std::string_view value) { return spelled(value); });
  module.def("number_in", number_in);
  module.def("nested_json", nested_json);
  module.def("holds_mail", holds_mail);
  module.def("split_labels", [](std::string_view cell, const std::string& separator) {
    return split_labels(cell, separated_by(separator));
  });
  module.def("join_labels", [](const Names& labels, const std::string& separator) {
    return join_labels(labels, separated_by(separator));
  });

  nb::class_<LabelCells>(module, "LabelCells")
      .def_ro("cells", &LabelCells::cells)
      .def("raise_problem",
           [](const LabelCells& read, std::size_t row) {
             throw DataError(fmt::format("row {}: {}", row, read.problem));
           })
      .def_ro("multi_label", &LabelCells::multi_label)
      .def_ro("notes", &LabelCells::notes);
  module.def(
      "read_labels",
      [](Names names, Table cells, bool are_named, const Settings& settings, const Model* model) {
        return read_labels({std::move(names), std::move(cells)}, are_named, settings.input,
                           settings.options, model);
      },
      "names"_a, "cells"_a, "are_named"_a, "settings"_a, "model"_a.none());

  module.def("columns_of_conditions",
             [](const Settings& settings) { return columns_of_conditions(settings.input); });
  module.def("meet_conditions", [](Names names, Table cells, const Settings& settings) {
    return meet_conditions({std::move(names), std::move(cells)}, settings.input);
  });
  module.def(
      "choose_columns",
      [](std::string_view sample, const Settings& settings, const Model* model) {
        return choose_columns({"X", sample}, for_sample(settings.input), settings.options, model);
      },
      "sample"_a, "settings"_a, "model"_a.none());
  module.def("find_text_columns", find_text_columns);
}

}  // namespace bayesift::python
