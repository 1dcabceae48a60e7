#include "bayesift/report.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

#include "bayesift/evaluate.hpp"
#include "report/confusion_section.hpp"
#include "report/count_sections.hpp"
#include "report/example_sections.hpp"
#include "report/html.hpp"
#include "report/sample.hpp"
#include "report/score_sections.hpp"
#include "report/threshold_sections.hpp"
#include "report/trend_section.hpp"

namespace bayesift {
namespace {

using report::Html;
using report::LabelCount;
using report::name;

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

}  // namespace

struct PredictionReport::State {
  Model model;
  Summarizer summarizer;
  report::Sample sample;

  State(const Model& of, SummaryOptions options) : model(of), summarizer(of, std::move(options)) {}
};

PredictionReport::PredictionReport(const Model& model, SummaryOptions options)
    : state_(std::make_unique<State>(model, std::move(options))) {}
PredictionReport::PredictionReport(PredictionReport&&) noexcept = default;
PredictionReport& PredictionReport::operator=(PredictionReport&&) noexcept = default;
PredictionReport::~PredictionReport() = default;

void PredictionReport::add(const Rows& rows, const Predictions& predictions,
                           std::span<const std::string_view> groups) {
  state_->summarizer.add(rows, predictions, groups);
  state_->sample.add(state_->model, rows, predictions);
}

Summary PredictionReport::summary() const { return state_->summarizer.summary(); }

std::string PredictionReport::html(const ReportOptions& options, const Execution& execution) const {
  const Model& model = state_->model;
  const Summary counts = summary();
  std::vector<LabelCount> labels;
  std::vector<LabelShare> by_index(counts.total.classes.size());
  for (const LabelShare& label : counts.total.classes) by_index[label.class_index] = label;
  for (const std::uint32_t index : counts.order()) {
    const LabelShare& label = by_index[index];
    labels.push_back({model.classes()[index].label, label.rows, label.share, label.estimate});
  }
  const std::lock_guard lock(state_->sample.mutex());
  const Html body = report::html(
      "{}{}{}{}{}{}", report::summary_tiles(counts, model),
      distribution_section(labels, counts.total, model.options().multi_label),
      report::trend_section(counts, model),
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
    labels.push_back(
        {scores.label, scores.predicted, report::share_of(scores.predicted, evaluation.rows)});
  }
  std::ranges::stable_sort(labels, std::greater{}, &LabelCount::rows);
  const std::lock_guard lock(state_->sample.mutex());
  const Html body = report::html(
      "{}{}{}{}{}{}{}{}{}", report::score_tiles(evaluation, options.method),
      report::label_curve_section(evaluation), report::class_scores_section(evaluation),
      report::confusion_section(evaluation), report::reliability_section(evaluation),
      report::mistakes_section(evaluation),
      distribution_section(labels, {.rows = evaluation.rows, .classes = {}},
                           evaluation.multi_label),
      labels_section(labels, state_->sample, execution), least_sure_section(state_->sample));
  return titled("How well the model did", body, options);
}

}  // namespace bayesift
