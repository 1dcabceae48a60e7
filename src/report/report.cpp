#include "bayesift/report.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

#include "bayesift/evaluate.hpp"
#include "report/count_sections.hpp"
#include "report/example_sections.hpp"
#include "report/html.hpp"
#include "report/sample.hpp"
#include "report/score_sections.hpp"

namespace bayesift {
namespace {

using report::Html;
using report::LabelCount;
using report::name;
using report::percent;

/// A report under its heading, which a bare one leaves to the page around it.
std::string titled(std::string_view title, const Html& body, const ReportOptions& options) {
  Html all;
  if (options.form != HtmlForm::bare) {
    all.add("<header><h1>{}</h1><p>{}</p></header>\n", title, name(options.subject));
  }
  const std::string page_title =
      options.subject.empty() ? std::string(title) : fmt::format("{}: {}", title, options.subject);
  return wrap(all.add("{}", body), options.form, page_title);
}

Html count_tiles(const Model& model, const Distribution& total) {
  using report::html;
  using report::tile;
  Html tiles = tile(html("Rows labelled"), html("{}", grouped(total.rows)),
                    html("by a model of {}", counted(model.classes().size(), "label")));
  const std::size_t leading = std::min<std::size_t>(total.classes.size(), 2);
  for (const LabelShare& label : std::span(total.classes).first(leading)) {
    if (label.rows == 0) break;
    tiles.add("{}", tile(name(model.classes()[label.class_index].label),
                         html("{}", percent(label.share)), html("{}", counted(label.rows, "row"))));
  }
  if (total.unsure > 0) {
    tiles.add("{}", tile(html("{}", model.options().multi_label ? "No label" : "Unsure"),
                         html("{}", percent(report::share_of(total.unsure, total.rows))),
                         html("{}", counted(total.unsure, "row"))));
  }
  return html("<dl class=tiles>{}</dl>", tiles);
}

}  // namespace

struct PredictionReport::State {
  Model model;
  Summarizer summarizer;
  report::Sample sample;

  explicit State(const Model& of) : model(of), summarizer(of.classes().size()) {}
};

PredictionReport::PredictionReport(const Model& model) : state_(std::make_unique<State>(model)) {}
PredictionReport::PredictionReport(PredictionReport&&) noexcept = default;
PredictionReport& PredictionReport::operator=(PredictionReport&&) noexcept = default;
PredictionReport::~PredictionReport() = default;

void PredictionReport::add(const Rows& rows, const Predictions& predictions,
                           std::span<const std::string_view> groups) {
  state_->summarizer.add(predictions, groups);
  state_->sample.add(state_->model, rows, predictions);
}

Summary PredictionReport::summary() const { return state_->summarizer.summary(); }

std::string PredictionReport::html(const ReportOptions& options, const Execution& execution) const {
  const Model& model = state_->model;
  const Summary counts = summary();
  std::vector<LabelCount> labels;
  labels.reserve(counts.total.classes.size());
  for (const LabelShare& label : counts.total.classes) {
    labels.push_back({model.classes()[label.class_index].label, label.rows});
  }
  const std::lock_guard lock(state_->sample.mutex());
  const Html body = report::html(
      "{}{}{}{}{}", count_tiles(model, counts.total),
      distribution_section(labels, counts.total.rows, counts.total.unsure,
                           model.options().multi_label),
      report::groups_section(counts, model, options.group_column),
      labels_section(labels, state_->sample, execution), least_sure_section(state_->sample));
  return titled("What the rows say", body, options);
}

struct EvaluationReport::State {
  report::Sample sample;
};

EvaluationReport::EvaluationReport() : state_(std::make_unique<State>()) {}
EvaluationReport::EvaluationReport(EvaluationReport&&) noexcept = default;
EvaluationReport& EvaluationReport::operator=(EvaluationReport&&) noexcept = default;
EvaluationReport::~EvaluationReport() = default;

void EvaluationReport::add(const Model& model, const Rows& rows, const Predictions& predictions) {
  state_->sample.add(model, rows, predictions);
}

std::string EvaluationReport::html(const Evaluation& evaluation, const ReportOptions& options,
                                   const Execution& execution) const {
  std::vector<LabelCount> labels;
  labels.reserve(evaluation.classes.size());
  for (const ClassScores& scores : evaluation.classes) {
    labels.push_back({scores.label, scores.predicted});
  }
  std::ranges::stable_sort(labels, std::greater{}, &LabelCount::rows);
  const std::lock_guard lock(state_->sample.mutex());
  const Html body = report::html(
      "{}{}{}{}{}{}{}{}", report::score_tiles(evaluation), report::class_scores_section(evaluation),
      report::confusion_section(evaluation), report::reliability_section(evaluation),
      report::mistakes_section(evaluation),
      distribution_section(labels, evaluation.rows, 0, evaluation.multi_label),
      labels_section(labels, state_->sample, execution), least_sure_section(state_->sample));
  return titled("How well the model did", body, options);
}

}  // namespace bayesift
