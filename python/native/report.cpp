#include "report.hpp"

#include <nanobind/stl/map.h>

#include "bayesift/output.hpp"
#include "predict_options.hpp"
#include "rows.hpp"
#include "run.hpp"

namespace bayesift::python {
namespace {

using namespace nb::literals;
using Texts = std::map<std::string, std::string>;

/// Labels rows, and keeps what their summary and their page need.
class Report {
 public:
  /// `settings` has summary options by their names. With `reader`, "by" names its columns.
  Report(const Model& model, const Texts& settings, const Reader* reader,
         std::optional<double> min_confidence, const Thresholds& thresholds)
      : model_(model),
        predict_(predict_options(min_confidence, thresholds)),
        report_(model, reader != nullptr ? by_.emplace(*reader, parse(settings)).options()
                                         : parse(settings)) {
    predict_.for_summary = true;
  }

  /// `groups` is as for Summarizer::add.
  void add(const HeldRows& rows, const std::vector<std::string>& groups, const Run& run) {
    const std::vector<std::string_view> views(groups.begin(), groups.end());
    report_.add(rows.view(), model_.predict(rows.view(), predict_, run.execution()), views);
  }

  /// Labels all the rows of `reader`, which must be the one that the report was made with.
  void read(Reader& reader, const Run& run) {
    const auto observe = [&](const Batch& batch, const Predictions& predictions) {
      if (by_) report_.add(batch.rows, predictions, by_->cells(batch));
    };
    write_predictions(reader, model_, {}, predict_, {}, observe, run.execution());
  }

  Summary summary() const { return report_.summary(); }
  std::string html(bool whole_page) const { return report_.html({.form = form_of(whole_page)}); }

 private:
  static SummaryOptions parse(const Texts& settings) {
    SummaryOptions options;
    for (const auto& spec : summary_option_specs()) {
      const auto found = settings.find(std::string(spec.name));
      if (found != settings.end()) spec.set(options, found->second);
    }
    return options;
  }

  Model model_;
  PredictOptions predict_;
  std::optional<GroupColumns> by_;
  PredictionReport report_;
};

}  // namespace

void bind_reports(nb::module_& module) {
  nb::class_<ShareEstimate>(module, "ShareEstimate")
      .def_ro("share", &ShareEstimate::share)
      .def_ro("low", &ShareEstimate::low)
      .def_ro("high", &ShareEstimate::high);
  nb::class_<LabelShare>(module, "LabelShare")
      .def_ro("class_index", &LabelShare::class_index)
      .def_ro("rows", &LabelShare::rows)
      .def_ro("share", &LabelShare::share)
      .def_ro("estimate", &LabelShare::estimate);
  nb::class_<Distribution>(module, "Distribution")
      .def_ro("rows", &Distribution::rows)
      .def_ro("blank", &Distribution::blank)
      .def_ro("unsure", &Distribution::unsure)
      .def_ro("mean", &Distribution::mean)
      .def_ro("unlike_training", &Distribution::unlike_training)
      .def_ro("classes", &Distribution::classes);
  nb::class_<Group>(module, "Group")
      .def_ro("value", &Group::value)
      .def_ro("values", &Group::values)
      .def_ro("distribution", &Group::distribution);
  nb::class_<Summary>(module, "Summary")
      .def_ro("total", &Summary::total)
      .def_ro("groups", &Summary::groups)
      .def_ro("by", &Summary::by)
      .def_prop_ro("every",
                   [](const Summary& all) {
                     return all.date_column ? std::optional<std::string>(name_of(all.period))
                                            : std::nullopt;
                   })
      .def("notes", &Summary::notes);
  nb::class_<Report>(module, "Report")
      .def(nb::init<const Model&, const Texts&, const Reader*, std::optional<double>,
                    const Thresholds&>(),
           "model"_a, "settings"_a, "reader"_a.none(), "min_confidence"_a.none(), "thresholds"_a)
      .def("add", &Report::add, NoGil())
      .def("read", &Report::read, NoGil())
      .def("summary", &Report::summary, NoGil())
      .def("html", &Report::html, NoGil());
}

}  // namespace bayesift::python
