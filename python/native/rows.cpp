#include "rows.hpp"

#include <fmt/core.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/unordered_set.h>
#include <nanobind/stl/vector.h>

#include <cmath>

#include "bayesift/errors.hpp"
#include "bayesift/input.hpp"
#include "bayesift/model.hpp"
#include "bayesift/vectors.hpp"
#include "options.hpp"
#include "run.hpp"

namespace bayesift::python {

HeldRows::HeldRows(nb::handle texts, bool tokens, std::size_t first_row)
    : first_row_(first_row), texts_(texts, {"text", first_row}, tokens), view_{texts_.views()} {}

HeldRows::HeldRows(Dataset dataset)
    : dataset_(std::make_shared<Dataset>(std::move(dataset))), view_(dataset_->rows()) {}

void HeldRows::expect_one_a_row(std::size_t count, std::string_view what) const {
  if (count == view_.size()) return;
  throw DataError(fmt::format("there are {} rows but {} {}.", first_row_ + view_.size(),
                              first_row_ + count, what));
}

void HeldRows::set_labels(nb::handle labels, bool may_be_empty) {
  labels_ = Strings(labels, {"label", first_row_});
  view_.labels = labels_.views();
  expect_one_a_row(view_.labels.size(), "labels");
  for (std::size_t row = 0; row < view_.size() && !may_be_empty; ++row) {
    if (view_.labels[row].find_first_not_of(" \t\r\n") != std::string_view::npos) continue;
    throw DataError(
        fmt::format("row {}: the label is empty. Fill it in or drop the row.", first_row_ + row));
  }
}

void HeldRows::set_weights(const In<double>& weights) {
  weights_ = weights;
  view_.weights = span_of(weights_);
  expect_one_a_row(view_.weights.size(), "weights");
  for (std::size_t row = 0; row < view_.size(); ++row) {
    if (std::isfinite(view_.weights[row]) && view_.weights[row] >= 0) continue;
    throw DataError(fmt::format("row {}: the weight is {}. It must be finite and not negative.",
                                first_row_ + row, view_.weights[row]));
  }
}

void HeldRows::set_columns(const In<double>& numbers, nb::handle categories) {
  numbers_ = numbers;
  categories_ = Strings(categories, {"category", 0});
  view_.numbers = span_of(numbers_);
  view_.categories = categories_.views();
}

void HeldRows::set_vectors(const In<float>& vectors) {
  vectors_ = vectors;
  view_.vectors = span_of(vectors_);
}

namespace {

using namespace nb::literals;

/// A copy of all the rows of `batches`, which points into none of Python's objects.
HeldRows concatenate(const std::vector<const HeldRows*>& batches) {
  Dataset dataset;
  for (const HeldRows* rows : batches) dataset.append(rows->view());
  return HeldRows(std::move(dataset));
}

std::unordered_set<std::string_view> distinct_labels(const HeldRows& rows) {
  std::unordered_set<std::string_view> labels;
  for (const std::string_view label : rows.view().labels) labels.insert(label);
  return labels;
}

std::size_t size_in_bytes(const HeldRows& rows) {
  std::size_t bytes = rows.view().vectors.size_bytes();
  for (const std::string_view text : rows.view().texts) bytes += text.size();
  return bytes;
}

/// With `model`, a reader for its columns; `labelled` then says whether labels are wanted too.
std::vector<Source> sources_of(const std::vector<std::string>& paths) {
  std::vector<Source> sources;
  sources.reserve(paths.size());
  for (const std::string& path : paths) sources.push_back({path});
  return sources;
}

Reader open_unlabelled(const std::vector<std::string>& paths, const Settings& settings,
                       const Schema& schema) {
  return Reader::for_unlabelled(sources_of(paths), settings.input, schema);
}

Reader open_files(const std::vector<std::string>& paths, const Settings& settings,
                  const Model* model, bool labelled) {
  const std::vector<Source> sources = sources_of(paths);
  if (model == nullptr) return Reader::for_training(sources, settings.input, settings.options);
  if (!labelled) return Reader::for_predicting(sources, settings.input, *model);
  return Reader::for_model(sources, settings.input, *model);
}

/// All the rows, and their cells in each of the columns `by`.
auto load(Reader& reader, const std::vector<std::string>& by, const Run& run) {
  std::vector<std::size_t> columns(by.size());
  for (std::size_t i = 0; i < by.size(); ++i) columns[i] = reader.find_column(by[i], "by");
  Dataset dataset;
  std::vector<std::vector<std::string>> cells(columns.size());
  const auto keep = [&](const Batch& batch) {
    dataset.append(batch.rows);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      for (std::size_t row = 0; row < batch.rows.size(); ++row)
        cells[i].emplace_back(batch.cell(row, columns[i]));
    }
  };
  without_gil([&] { return reader.read({}, keep, run.execution()); });
  return std::pair(HeldRows(std::move(dataset)), std::move(cells));
}

}  // namespace

void bind_rows(nb::module_& module) {
  nb::class_<VectorColumn>(module, "VectorColumn")
      .def(nb::init<std::string, std::size_t, std::string, std::string>())
      .def_ro("name", &VectorColumn::name)
      .def_ro("size", &VectorColumn::size)
      .def_ro("encoder", &VectorColumn::encoder)
      .def_ro("encoder_digest", &VectorColumn::encoder_digest)
      .def("need", need_of_vectors);
  module.def("size_of_vector", size_of_vector);
  module.def("read_vector", [](std::string_view cell, std::string_view text,
                               const VectorColumn& column, nb::handle out) {
    const Out<float> room(out);
    return read_vector(cell, text, column, room.span());
  });

  nb::class_<Schema>(module, "Schema")
      .def(nb::init<>())
      .def(nb::init<const Schema&>())
      .def_rw("text", &Schema::text)
      .def_rw("numeric", &Schema::numeric)
      .def_rw("category", &Schema::category)
      .def_rw("label", &Schema::label)
      .def_rw("label_type", &Schema::label_type)
      .def_rw("weight_column", &Schema::weight_column)
      .def_rw("label_columns", &Schema::label_columns)
      .def_rw("vector", &Schema::vector);

  nb::class_<HeldRows>(module, "Rows")
      .def(nb::init<nb::handle, bool, std::size_t>())
      .def("set_labels", &HeldRows::set_labels, "labels"_a, "may_be_empty"_a)
      .def("set_weights", &HeldRows::set_weights)
      .def("set_columns", &HeldRows::set_columns)
      .def("set_vectors", &HeldRows::set_vectors)
      .def("__len__", [](const HeldRows& rows) { return rows.view().size(); })
      .def("text",
           [](const HeldRows& rows, std::size_t row) {
             if (row >= rows.view().size()) throw nb::index_error();
             return rows.view().texts[row];
           })
      .def("label",
           [](const HeldRows& rows, std::size_t row) {
             if (row >= rows.view().labels.size()) throw nb::index_error();
             return rows.view().labels[row];
           })
      .def("distinct_labels", distinct_labels)
      .def("size_in_bytes", size_in_bytes);
  module.def("concatenate", concatenate, NoGil());

  nb::class_<Reader>(module, "Reader")
      .def_static("open", open_files, "paths"_a, "settings"_a, "model"_a.none(), "labelled"_a,
                  NoGil())
      .def_static("open_unlabelled", open_unlabelled, NoGil())
      .def("settings",
           [](const Reader& reader) {
             return Settings{reader.options(), {}};
           })
      .def("schema", &Reader::schema, nb::rv_policy::copy)
      .def("notes", &Reader::notes)
      .def("load", load);
  bind_cells(module);
}

}  // namespace bayesift::python
