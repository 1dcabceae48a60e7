#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "bayesift/execution.hpp"
#include "bayesift/model.hpp"
#include "bayesift/predictions.hpp"
#include "bayesift/rows.hpp"
#include "bayesift/summary.hpp"

namespace bayesift {

struct Evaluation;

/// What surrounds a drawing. No form has a script or an outside resource.
enum class HtmlForm {
  page,      ///< A whole document.
  fragment,  ///< One element with its own style, to go in another page such as a notebook.
  bare,      ///< One element, for a page that has loaded report_style_sheet().
};

struct ReportOptions {
  /// What the rows are, such as their file's name. It stands under the heading.
  std::string subject = {};
  /// The name of the column that the rows are split by, if SummaryOptions::by did not give it.
  std::string group_column = {};
  HtmlForm form = HtmlForm::page;
  /// How an evaluation's rows were tested, such as "in 5 folds (seed 0)".
  std::string method = {};
};

/// A page on what a model made of some rows: the shares, their trends, the phrases behind each
/// label, and typical and unsure examples. It keeps a bounded sample of the rows, picked by their
/// content.
///
/// `add` may be called from several threads at once; the page does not depend on the calls' order.
class PredictionReport {
 public:
  explicit PredictionReport(const Model& model, SummaryOptions options = {});
  PredictionReport(PredictionReport&&) noexcept;
  PredictionReport& operator=(PredictionReport&&) noexcept;
  ~PredictionReport();

  /// Takes the arguments of Summarizer::add.
  void add(const Rows& rows, const Predictions& predictions,
           std::span<const std::string_view> groups = {});

  /// What a Summarizer would have given.
  Summary summary() const;
  std::string html(const ReportOptions& options = {}, const Execution& execution = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A page on how well a model did on labelled rows: what a PredictionReport shows, and the scores
/// of each class, the confusion matrix, a reliability diagram and the surest mistakes.
///
/// `add` may be called from several threads at once; the page does not depend on the calls' order.
class EvaluationReport {
 public:
  /// How many mistakes the page has room for: the value for EvaluateOptions::mistakes.
  static constexpr std::size_t mistakes = 10;

  EvaluationReport();
  EvaluationReport(EvaluationReport&&) noexcept;
  EvaluationReport& operator=(EvaluationReport&&) noexcept;
  ~EvaluationReport();

  /// Call this from EvaluateOptions::on_tested. Each fold may bring its own model, which is kept.
  void add(const Model& model, const Rows& rows, const Predictions& predictions);

  /// `evaluation` is that of all the rows added.
  std::string html(const Evaluation& evaluation, const ReportOptions& options = {},
                   const Execution& execution = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The label of one row, its text with the words for and against marked, and its strongest
/// evidence.
std::string explanation_html(const Model& model, const Rows& rows, std::size_t row = 0,
                             HtmlForm form = HtmlForm::fragment);

/// The CSS of every drawing. It touches only elements of the class "bayesift" and what is in them.
std::string_view report_style_sheet();

}  // namespace bayesift
