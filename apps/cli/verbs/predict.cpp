#include <fmt/core.h>

#include "bayesift/errors.hpp"
#include "bayesift/output.hpp"
#include "bayesift/report.hpp"
#include "bayesift/system.hpp"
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

class Predict : public Verb {
 public:
  Syntax syntax() override {
    return {.summary = "Label new texts.",
            .usage = "-m MODEL [DATA... | -t TEXT...] [-o FILE]",
            .details =
                "Each row is written again, in order, with its prediction and confidence. "
                "Without DATA or -t, each line of standard input is answered as it arrives.",
            .examples = {"bayesift predict -m reviews.bsm -t \"Broke after two days\"",
                         "bayesift predict -m reviews.bsm new.csv -o labelled.csv",
                         "bayesift predict -m reviews.bsm new.csv --summary --by product,date"},
            .groups = {own_options(), summary_group(split_), output_group(output_),
                       data_.input_group()},
            .add_operand = data_.operands()};
  }

  void run(Console& console) override {
    settle_options(console);
    open_files();
    const Model model = Model::load(model_);
    Reader reader = data_.open_for_predicting(model, console);
    const GroupColumns by(reader, split_);

    // A report has a summary of its own.
    std::optional<PredictionReport> report;
    std::optional<Summarizer> summarizer;
    if (report_file_) {
      report.emplace(model, by.options());
    } else if (summary_) {
      summarizer.emplace(model, by.options());
    }
    predict_.for_summary = report || summarizer;
    const PredictionObserver observe = [&](const Batch& batch, const Predictions& predictions) {
      if (summarizer) summarizer->add(batch.rows, predictions, by.cells(batch));
      if (report) report->add(batch.rows, predictions, by.cells(batch));
    };
    const Execution execution = console.execution(has_screen_to_itself());
    const std::uint64_t rows =
        write_predictions(reader, model, sink(console), predict_, output_,
                          predict_.for_summary ? observe : nullptr, execution);
    report_reading(reader, console);

    std::optional<Summary> summary;
    if (summary_) summary = report ? report->summary() : summarizer->summary();
    if (report) report_file_->write(report->html({data_.subject()}, execution));
    commit_files(rows, console);
    if (summary) print_summary(model, *summary, console);
  }

 private:
  OptionGroup own_options() {
    return {"Options",
            {required(model_option(model_)), data_.text_option(),
             output_option(path_, "FILE", "Write the rows there, not to standard output."),
             count_option("top", predict_.top, 1, "Also give the N likeliest labels of each row."),
             share_option("min-confidence", predict_.min_confidence,
                          "Give no label that is less likely than this."),
             threshold_option(predict_.thresholds),
             flag_option(
                 "summary", summary_,
                 "Print each label's estimated share and its count. The rows then go only to -o."),
             text_option("report", "FILE", report_path_,
                         "Write an HTML page on the result. Without -o it implies --summary.")}};
  }

  void settle_options(const Console& console) {
    const bool is_split = !split_.by.empty() || split_.every != Period::automatic ||
                          split_.date_order != DateOrder::automatic;
    if (report_path_.empty() ? is_split : path_.empty()) summary_ = true;
    if (path_ == "-") path_.clear();
    if (!console.json() || summary_) return;
    if (output_.format != OutputFormat::automatic && output_.format != OutputFormat::jsonl) {
      throw UsageError("--json writes JSON Lines, so it does not go with another --format.");
    }
    output_.format = OutputFormat::jsonl;
  }

  void open_files() {
    const std::vector<std::string> inputs =
        data_.paths().empty() ? std::vector<std::string>{"-"} : data_.paths();
    if (!path_.empty()) file_ = open_rows_destination(path_, inputs, {std::vector{model_}});
    if (report_path_.empty()) return;
    if (file_ && is_same_file(path_, report_path_)) {
      throw UsageError(fmt::format("-o and --report both name {}. Give each its own file.", path_));
    }
    report_file_ = open_report_destination(report_path_, inputs, {std::vector{model_}});
  }

  /// Rows that go to a terminal, or to a pipe that may end in one, would mix with a progress bar.
  bool has_screen_to_itself() const {
    const auto output = system::status(system::Standard::output);
    return file_ || summary_ || (output && output->type == system::FileStatus::Type::regular);
  }

  Sink sink(Console& console) {
    if (file_) return sink_into(*file_, path_, console);
    return summary_ ? Sink{} : standard_sink(console);
  }

  void commit_files(std::uint64_t rows, Console& console) {
    if (file_) replace_file(path_, console, [&] { file_->commit(); });
    if (report_file_) replace_file(report_path_, console, [&] { report_file_->commit(); });
    if (file_) console.note(fmt::format("Wrote {} to {}.", counted(rows, "row"), path_));
    if (report_file_) console.note(fmt::format("Wrote the report to {}.", report_path_));
  }

  void print_summary(const Model& model, const Summary& summary, Console& console) const {
    // With -o, the format is that of the rows.
    const OutputFormat format = file_ ? OutputFormat::automatic : output_.format;
    if (console.json() || format == OutputFormat::jsonl) {
      console.print(summary_json(model, summary));
    } else if (format == OutputFormat::automatic) {
      console.print(summary_view(model, summary));
      if (!summary.no_estimate.empty()) console.note(summary.no_estimate);
    } else {
      write_summary_table(model, summary, standard_sink(console), output_);
      if (summary.unlike_training.empty()) {
        for (const std::string& note : summary.notes()) console.note(note);
      } else {
        console.warn(summary.unlike_training);
      }
    }
  }

  std::string model_;
  Data data_;
  PredictOptions predict_;
  OutputOptions output_;
  bool summary_ = false;
  SummaryOptions split_;
  std::string path_;
  std::string report_path_;
  std::optional<OutputFile> file_;
  std::optional<OutputFile> report_file_;
};

}  // namespace

std::unique_ptr<Verb> make_predict() { return std::make_unique<Predict>(); }

}  // namespace bayesift::cli
