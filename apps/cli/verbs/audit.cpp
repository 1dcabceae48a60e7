#include "bayesift/audit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "bayesift/suspect_table.hpp"
#include "bayesift/wording.hpp"
#include "cli/data.hpp"
#include "cli/destination.hpp"
#include "cli/settings.hpp"
#include "cli/verb.hpp"
#include "cli/views/views.hpp"
#include "json/json.hpp"

namespace bayesift::cli {
namespace {

constexpr std::size_t kRowsListed = 20;

class AuditVerb : public Verb {
 public:
  Syntax syntax() override {
    return {
        .summary = "Find the rows whose labels are most likely wrong.",
        .usage = "DATA... [--top N] [-o FILE]",
        .details =
            "Each row is judged by a model of all the others. Equal texts with "
            "different labels are listed too. Rows are numbered from 1, after the header.",
        .examples = {"bayesift audit reviews.csv --top 50",
                     "bayesift audit reviews.csv -o suspects.xlsx"},
        .groups = {{"Options",
                    {count_option("top", top_, 1,
                                  "How many rows to list. Default: 20, or all with --json or -o."),
                     output_option(path_, "FILE",
                                   "Write the suspects with all their columns, as .xlsx or .csv, "
                                   "to edit their labels.")}},
                   data_.input_group(),
                   settings_.model_group(),
                   settings_.text_group()},
        .add_operand = data_.operands(),
        .counts_rows = true};
  }

  void run(Console& console) override {
    if (path_.empty()) {
      Reader reader = data_.open_for_training(settings_.options(), console);
      const Dataset dataset = reader.load(console.execution()).dataset;
      return show(find(reader, dataset.rows(), console), dataset.rows(), console);
    }
    OutputFile file = open_rows_destination(path_, data_.paths(), {settings_.files()});
    Reader reader = data_.open_for_training(settings_.options(), console);
    const SuspectTable table(reader, console.execution());
    const Audit found = find(reader, table.rows(), console);
    const std::size_t count = std::min(found.suspects.size(), top_.value_or(SIZE_MAX));
    table.write(std::span(found.suspects).first(count), sink_into(file, path_, console),
                {.bom = true});
    replace_file(path_, console, [&] { file.commit(); });
    if (!is_standard_output(path_)) show(found, table.rows(), console);
    console.note(
        fmt::format("Wrote {} to {}. Correct the labels that are wrong, and delete the rows that "
                    "you are unsure of.",
                    counted(count, "row"), path_));
  }

 private:
  static Audit find(const Reader& reader, const Rows& rows, Console& console) {
    report_reading(reader, console);
    return audit(rows, reader.options(), reader.schema(), console.execution());
  }

  void show(Audit found, const Rows& rows, Console& console) const {
    if (!console.json()) return console.print(audit_view(found, rows, top_.value_or(kRowsListed)));
    if (top_ && found.suspects.size() > *top_) found.suspects.resize(*top_);
    console.print(audit_json(found, rows));
  }

  Data data_;
  ModelSettings settings_;
  std::optional<std::size_t> top_;
  std::string path_;
};

}  // namespace

std::unique_ptr<Verb> make_audit() { return std::make_unique<AuditVerb>(); }

}  // namespace bayesift::cli
