#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bayesift/advice.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/evaluate.hpp"
#include "bayesift/output_file.hpp"
#include "bayesift/report.hpp"
#include "predict_options.hpp"
#include "report.hpp"
#include "rows.hpp"
#include "run.hpp"

namespace bayesift::python {
namespace {

using namespace nb::literals;

/// An evaluation, and what its report needs.
class Test {
 public:
  Test(std::optional<double> target_precision, std::optional<double> target_recall,
       std::optional<std::string> for_label, const Thresholds& thresholds)
      : evaluator_(
            {.target_precision = target_precision,
             .mistakes = EvaluationReport::mistakes,
             .choice = predict_options({}, thresholds),
             .on_tested =
                 [this](const Model& model, const Rows& rows, const Predictions& predictions) {
                   report_.add(model, rows, predictions);
                 },
             .for_label = std::move(for_label),
             .target_recall = target_recall}) {}
  Test(const Test&) = delete;
  Test& operator=(const Test&) = delete;

  void add(const Model& model, const HeldRows& rows, const Run& run) {
    evaluator_.add(model, rows.view(), run.execution());
  }
  const Evaluation& finish() { return evaluation_ = evaluator_.finish(); }
  std::string html(bool whole_page) const {
    return report_.html(evaluation_,
                        {.form = form_of(whole_page), .method = "with a fitted model"});
  }

 private:
  EvaluationReport report_;
  Evaluator evaluator_;
  Evaluation evaluation_;
};

/// Each feature, weight, begin and end, with offsets into `text` that count characters, not bytes.
auto evidence_in(const Explanation& why, std::string_view text) {
  std::vector<std::uint32_t> characters(text.size() + 1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    characters[at + 1] = characters[at] + ((text[at] & 0xC0) != 0x80);
  }
  std::vector<std::tuple<std::string_view, double, std::size_t, std::size_t>> all;
  all.reserve(why.evidence.size());
  for (const Evidence& one : why.evidence) {
    all.emplace_back(one.feature, one.weight, characters.at(one.begin), characters.at(one.end));
  }
  return all;
}

void bind_explanations(nb::module_& module) {
  nb::class_<Explanation>(module, "Explanation")
      .def_prop_ro("class_index", [](const Explanation& why) { return why.prediction.class_index; })
      .def_prop_ro("confidence", [](const Explanation& why) { return why.prediction.probability; })
      .def_ro("against", &Explanation::against)
      .def_ro("bias", &Explanation::bias)
      .def("evidence_in", evidence_in);
  module.def(
      "explain",
      [](const Model& model, const HeldRows& rows) { return model.explain(rows.view()); }, NoGil());
  module.def(
      "explanation_html",
      [](const Model& model, const HeldRows& rows) { return explanation_html(model, rows.view()); },
      NoGil());
}

void bind_evaluations(nb::module_& module) {
  nb::class_<Scores>(module, "Scores")
      .def_ro("precision", &Scores::precision)
      .def_ro("recall", &Scores::recall)
      .def_ro("f1", &Scores::f1);
  nb::class_<ClassScores, Scores>(module, "ClassScores")
      .def_ro("label", &ClassScores::label)
      .def_ro("support", &ClassScores::support);
  nb::class_<ConfusionCell>(module, "ConfusionCell")
      .def_ro("actual", &ConfusionCell::actual)
      .def_ro("predicted", &ConfusionCell::predicted)
      .def_ro("rows", &ConfusionCell::rows);
  nb::class_<CurvePoint>(module, "CurvePoint")
      .def_ro("threshold", &CurvePoint::threshold)
      .def_ro("precision", &CurvePoint::precision)
      .def_ro("recall", &CurvePoint::recall);
  nb::class_<LabelCurve>(module, "LabelCurve")
      .def_ro("points", &LabelCurve::points)
      .def_ro("target", &LabelCurve::target);
  nb::class_<Evaluation>(module, "Evaluation")
      .def_ro("rows", &Evaluation::rows)
      .def_ro("accuracy", &Evaluation::accuracy)
      .def_ro("baseline", &Evaluation::baseline)
      .def_ro("for_label", &Evaluation::for_label)
      .def_prop_ro("warnings", [](const Evaluation& all) { return cautions(all); })
      .def_ro("macro", &Evaluation::macro)
      .def_ro("micro", &Evaluation::micro)
      .def_ro("log_loss", &Evaluation::log_loss)
      .def_ro("calibration_error", &Evaluation::calibration_error)
      .def_ro("classes", &Evaluation::classes)
      .def_ro("confusion", &Evaluation::confusion)
      .def_prop_ro("threshold", [](const Evaluation& all) {
        return all.target ? std::optional(all.target->min_confidence) : std::nullopt;
      });
  nb::class_<Test>(module, "Test")
      .def(nb::init<std::optional<double>, std::optional<double>, std::optional<std::string>,
                    const Thresholds&>(),
           "target_precision"_a.none(), "target_recall"_a.none(), "for_label"_a.none(),
           "thresholds"_a)
      .def("add", &Test::add, NoGil())
      .def("finish", &Test::finish, NoGil())
      .def("html", &Test::html, NoGil());
}

}  // namespace

void bind_results(nb::module_& module) {
  bind_explanations(module);
  bind_evaluations(module);
  bind_reports(module);
  module.def(
      "write_file",
      [](const std::filesystem::path& path, std::string_view content,
         const std::vector<std::filesystem::path>& sources) {
        require_fitting_name(path, Content::report);
        OutputFile file(path, sources);
        file.write(content);
        file.commit();
      },
      NoGil());
}

}  // namespace bayesift::python
