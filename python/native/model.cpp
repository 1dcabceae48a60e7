#include "bayesift/model.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bayesift/compact.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/output_file.hpp"
#include "bayesift/trainer.hpp"
#include "options.hpp"
#include "predict_options.hpp"
#include "rows.hpp"
#include "run.hpp"

namespace bayesift::python {
namespace {

using namespace nb::literals;

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
nb::bytes to_python(const std::string& bytes) { return nb::bytes(bytes.data(), bytes.size()); }

/// Fills `indices` with each row's class, or -1 where none is sure enough.
void predict(const Model& model, const HeldRows& rows, std::optional<double> min_confidence,
             const Thresholds& thresholds, nb::handle indices, const Run& run) {
  const Out<std::int64_t> out(indices);
  if (out.span().size() != rows.view().size()) throw UsageError("one index a row is needed.");
  const nb::gil_scoped_release no_gil;
  PredictOptions options = predict_options(min_confidence, thresholds);
  options.always_answer = !min_confidence;
  const Predictions predictions = model.predict(rows.view(), options, run.execution());
  for (std::size_t row = 0; row < predictions.size(); ++row) {
    const std::span<const Guess> chosen = predictions[row].chosen;
    out.span()[row] = chosen.empty() ? -1 : std::int64_t{chosen[0].class_index};
  }
}

/// For each row the `top` likeliest classes, or with 0 the chosen ones, with their probabilities.
auto guesses(const Model& model, const HeldRows& rows, std::size_t top,
             std::optional<double> min_confidence, const Thresholds& thresholds, const Run& run) {
  PredictOptions options = predict_options(min_confidence, thresholds);
  options.top = top;
  const Predictions predictions = model.predict(rows.view(), options, run.execution());
  std::vector<std::vector<std::pair<std::uint32_t, double>>> all(predictions.size());
  for (std::size_t row = 0; row < all.size(); ++row) {
    for (const Guess& guess : top == 0 ? predictions[row].chosen : predictions[row].ranked) {
      all[row].emplace_back(guess.class_index, guess.probability);
    }
  }
  return all;
}

void log_probabilities(const Model& model, const HeldRows& rows, nb::handle table, const Run& run) {
  const Out<double> out(table);
  const nb::gil_scoped_release no_gil;
  model.log_probabilities(rows.view(), out.span(), run.execution());
}

std::vector<std::pair<std::string, std::uint64_t>> classes_of(const Model& model) {
  std::vector<std::pair<std::string, std::uint64_t>> classes;
  for (const ClassInfo& info : model.classes()) classes.emplace_back(info.label, info.rows);
  return classes;
}

nb::bytes bytes_of(const Model& model) {
  return to_python(without_gil([&] { return model.to_bytes(); }));
}

Model from_bytes(const nb::bytes& bytes) {
  const std::string_view view = view_of(bytes);
  return without_gil([&] { return Model::from_bytes(view); });
}

template <void (Trainer::*take)(const Rows&)>
void take_rows(Trainer& trainer, const HeldRows& rows) {
  (trainer.*take)(rows.view());
}

void add_files(Trainer& trainer, Reader& reader, const Run& run) {
  reader.read([&](const Batch& batch) { trainer.add(batch.rows); }, {}, run.execution());
}

void import_counts(Trainer& trainer, const nb::bytes& counts) {
  const std::string_view view = view_of(counts);
  const nb::gil_scoped_release no_gil;
  trainer.import_counts(view);
}

}  // namespace

void bind_model(nb::module_& module) {
  nb::class_<TellingFeature>(module, "TellingFeature")
      .def_ro("feature", &TellingFeature::feature)
      .def_ro("score", &TellingFeature::score);

  nb::class_<Model>(module, "Model")
      .def_static("load", &Model::load_copy, NoGil())
      .def(
          "save",
          [](const Model& model, const std::filesystem::path& path,
             const std::vector<std::filesystem::path>& sources) {
            require_fitting_name(path, Content::model);
            model.save(path, sources);
          },
          nb::arg("path"), nb::arg("sources") = nb::list(), NoGil())
      .def("__getstate__", bytes_of)
      .def("__setstate__",
           [](Model& model, const nb::bytes& bytes) { new (&model) Model(from_bytes(bytes)); })
      .def_static("from_bytes", from_bytes)
      .def("to_bytes", bytes_of)
      .def("schema", &Model::schema, nb::rv_policy::copy)
      .def("classes", classes_of)
      .def("find_class", &Model::find_class)
      .def("size_in_bytes", &Model::size_in_bytes)
      .def(
          "are_mistakes",
          [](const Model& model, const HeldRows& rows, const Run& run) {
            return are_mistakes(model, rows.view(), run.execution());
          },
          NoGil())
      .def("has_counts", &Model::has_counts)
      .def("estimated_accuracy",
           [](const Model& model) {
             const std::optional<Estimate> estimate = model.estimate();
             return estimate ? std::optional(estimate->accuracy) : std::nullopt;
           })
      .def("unlabelled_gain",
           [](const Model& model) -> std::optional<double> {
             const Estimate estimate = model.estimate().value_or(Estimate{0, 0});
             if (!estimate.without_unlabelled) return std::nullopt;
             return estimate.accuracy - *estimate.without_unlabelled;
           })
      .def("predict", predict, "rows"_a, "min_confidence"_a.none(), "thresholds"_a, "indices"_a,
           "run"_a)
      .def("guesses", guesses, "rows"_a, "top"_a, "min_confidence"_a.none(), "thresholds"_a,
           "run"_a, NoGil())
      .def("log_probabilities", log_probabilities)
      .def(
          "telling_features",
          [](const Model& model, std::size_t count) { return model.telling_features(count); },
          NoGil())
      .def(
          "compact",
          [](const Model& model, std::uint64_t size, bool keep_rare, const Run& run) {
            return compact(model, {size, keep_rare}, run.execution());
          },
          NoGil());
}

void bind_trainer(nb::module_& module) {
  nb::class_<Trainer>(module, "Trainer")
      .def_static(
          "start",
          [](const Settings& settings, const Schema& schema, const Run& run) {
            return Trainer(settings.options, schema, run.execution());
          },
          nb::keep_alive<0, 3>())
      .def_static(
          "resume",
          [](const Model& model, const Run& run) { return Trainer(model, run.execution()); },
          nb::keep_alive<0, 2>(), NoGil())
      .def("add", take_rows<&Trainer::add>, NoGil())
      .def("update", take_rows<&Trainer::update>, NoGil())
      .def("correct", take_rows<&Trainer::correct>, NoGil())
      .def("update_was_mistakes",
           [](const Trainer& trainer) { return trainer.changes().update_was_mistakes; })
      .def("forget", take_rows<&Trainer::forget>, NoGil())
      .def("add_unlabelled", take_rows<&Trainer::add_unlabelled>, NoGil())
      .def("forget_unlabelled", take_rows<&Trainer::forget_unlabelled>, NoGil())
      .def("tune_on", take_rows<&Trainer::tune_on>, NoGil())
      .def("add_files", add_files, NoGil())
      .def("merge", &Trainer::merge, NoGil())
      .def("export_counts",
           [](Trainer& trainer) {
             return to_python(without_gil([&] { return trainer.export_counts(); }));
           })
      .def("import_counts", import_counts)
      .def("finish", &Trainer::finish, NoGil());
}

}  // namespace bayesift::python
