#include "bayesift/evaluate.hpp"

#include <fmt/core.h>

#include "bayesift/advice.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/report.hpp"
#include "cli/data.hpp"
#include "cli/destination.hpp"
#include "cli/layout.hpp"
#include "cli/settings.hpp"
#include "cli/threshold_option.hpp"
#include "cli/verb.hpp"
#include "cli/views/views.hpp"
#include "json/json.hpp"

namespace bayesift::cli {
namespace {

void warn_of_unknown_labels(const Evaluation& evaluation, Console& console) {
  std::vector<std::string> labels;
  std::uint64_t times = 0;
  for (const ClassScores& scores : evaluation.classes) {
    if (scores.unknown > 0) labels.push_back(scores.label);
    times += scores.unknown;
  }
  if (times == 0) return;
  console.warn(fmt::format("the model was not trained on the label{} {}; {} counted as wrong.",
                           labels.size() == 1 ? "" : "s", quoted_list(labels),
                           counted(times, "row")));
}

void warn_of_repeats(const Evaluation& evaluation, Console& console) {
  if (evaluation.seen_in_training == 0) return;
  console.warn(fmt::format(
      "{} of the {} tested also {} in training, which may flatter the scores. --group-column "
      "with the text's column keeps equal texts on one side.",
      grouped(evaluation.seen_in_training), counted(evaluation.rows, "text"),
      evaluation.seen_in_training == 1 ? "occurs" : "occur"));
}

class Evaluate : public Verb {
 public:
  Syntax syntax() override {
    return {.summary = "Measure how well labelled rows are predicted.",
            .usage = "DATA... [-m MODEL | --test-size P | --folds N]",
            .details =
                "Without -m, a model is trained on part of DATA and tested on the rest. The "
                "split is shuffled, and keeps each label's share on both sides.",
            .examples = {"bayesift evaluate reviews.csv --folds 5",
                         "bayesift evaluate -m reviews.bsm test.csv --target-precision 0.95",
                         "bayesift evaluate reviews.csv --for-label negative --target-recall 0.9"},
            .groups = {own_options(), data_.input_group(), settings_.model_group(),
                       settings_.text_group()},
            .add_operand = data_.operands(),
            .counts_rows = true};
  }

  void run(Console& console) override {
    check_usage();
    std::optional<OutputFile> file;
    EvaluationReport report;
    if (!report_path_.empty()) {
      file = open_report_destination(report_path_, data_.paths(), {{model_}, settings_.files()});
      evaluate_.mistakes = EvaluationReport::mistakes;
      evaluate_.on_tested = [&](const Model& model, const Rows& rows, const Predictions& answers) {
        report.add(model, rows, answers);
      };
    }
    const Evaluation evaluation = model_.empty() ? test_split(console) : test_model(console);
    warn_of_unknown_labels(evaluation, console);
    warn_of_repeats(evaluation, console);
    if (file) {
      file->write(report.html(evaluation, {.subject = data_.subject(), .method = method_},
                              console.execution()));
      replace_file(report_path_, console, [&] { file->commit(); });
      console.note(fmt::format("Wrote the report to {}.", report_path_));
    }
    for (const std::string& line : cautions(evaluation)) console.warn(line);
    if (console.json()) return console.print(evaluation_json(evaluation));
    console.print(fmt::format("Tested {} {}.\n\n{}", counted(evaluation.rows, "row"), method_,
                              evaluation_view(evaluation)));
  }

 private:
  OptionGroup own_options() {
    return {
        "Options",
        {model_option(model_, "Test this model on all of DATA."),
         share_option("test-size", test_size_, "The share of the rows to test. Default: 0.25."),
         count_option("folds", folds_, 2, "Test each of N parts in turn, and pool the results."),
         count_option("seed", seed_, 0, "Chooses the shuffle. Default: 0.", UINT64_MAX),
         text_option("group-column", "COLUMN", group_column_,
                     "Keep the rows that agree in this column on one side of the split."),
         share_option("target-precision", evaluate_.target_precision,
                      "Find the --min-confidence at which this share of the answers is right."),
         {"for-label", "LABEL",
          "Find a --threshold for this label: for a target, or else the best F1.",
          [this](const std::string& label) { evaluate_.for_label = label; }},
         share_option("target-recall", evaluate_.target_recall,
                      "With --for-label: the share of the label's rows to find."),
         threshold_option(evaluate_.choice.thresholds),
         count_option("top", evaluate_.choice.top, 1,
                      "Multi-label: choose the N likeliest labels."),
         share_option("min-confidence", evaluate_.choice.min_confidence,
                      "Multi-label: choose the labels that are at least this likely."),
         text_option("report", "FILE", report_path_, "Also write an HTML page on the result.")}};
  }

  void check_usage() const {
    data_.require_paths();
    if (test_size_ && folds_) throw UsageError("give --test-size or --folds, not both.");
    if (!model_.empty() && (test_size_ || folds_ || seed_ || !group_column_.empty())) {
      throw UsageError(
          "-m tests a saved model on all the rows, so it does not go with --test-size, --folds, "
          "--seed or --group-column.");
    }
  }

  void check_choice(const Options& options) const {
    if (options.multi_label || (evaluate_.choice.top == 0 && !evaluate_.choice.min_confidence))
      return;
    throw UsageError(
        "evaluate takes --top and --min-confidence only for a multi-label model. For others it "
        "shows the accuracy at several thresholds, and --target-precision finds one.");
  }

  Evaluation test_model(Console& console) {
    Evaluator evaluator(evaluate_);
    const Model model = Model::load(model_);
    settings_.check_against(model);
    check_choice(model.options());
    if (evaluate_.for_label) class_named(model, *evaluate_.for_label, "for-label");
    Reader reader = data_.open_for_model(model, console);
    const Execution execution = console.execution();
    reader.read([&](const Batch& batch) { evaluator.add(model, batch.rows, execution); }, {},
                execution);
    model.require_unchanged();
    report_reading(reader, console);
    method_ = "with " + printable(model_);
    return evaluator.finish();
  }

  Evaluation test_split(Console& console) {
    Split split;
    split = {folds_.value_or(0), test_size_.value_or(split.test_size), seed_.value_or(split.seed)};
    validate(split);
    Reader reader = data_.open_for_training(settings_.options(), console);
    check_choice(reader.options());
    std::optional<std::size_t> group_column;
    if (!group_column_.empty()) group_column = reader.find_column(group_column_, "group-column");
    const LoadedRows loaded = reader.load(console.execution(), group_column);
    report_reading(reader, console);
    const std::vector<std::string_view> groups(loaded.extra.begin(), loaded.extra.end());
    split.groups = groups;
    method_ = folds_ ? fmt::format("in {} folds (seed {})", split.folds, split.seed)
                     : fmt::format("held out of {} (seed {})", grouped(loaded.dataset.size()),
                                   split.seed);
    return evaluate_split(loaded.dataset, split, reader.options(), reader.schema(), evaluate_,
                          console.execution());
  }

  Data data_;
  ModelSettings settings_;
  std::string model_;
  std::optional<double> test_size_;
  std::optional<std::uint64_t> folds_;
  std::optional<std::uint64_t> seed_;
  std::string group_column_;
  EvaluateOptions evaluate_;
  std::string report_path_;
  /// How the rows were tested, to end a sentence.
  std::string method_;
};

}  // namespace

std::unique_ptr<Verb> make_evaluate() { return std::make_unique<Evaluate>(); }

}  // namespace bayesift::cli
