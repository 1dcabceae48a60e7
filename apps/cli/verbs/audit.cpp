#include "bayesift/audit.hpp"

#include "cli/data.hpp"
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
    return {.summary = "Find the rows whose labels are most likely wrong.",
            .usage = "DATA... [--top N]",
            .details =
                "Each row is judged by a model of all the others. Equal texts with "
                "different labels are listed too. Rows are numbered from 1, after the header.",
            .examples = {"bayesift audit reviews.csv --top 50"},
            .groups = {{"Options",
                        {count_option("top", top_, 1,
                                      "How many rows to list. Default: 20, or all with --json.")}},
                       data_.input_group(),
                       settings_.model_group(),
                       settings_.text_group()},
            .add_operand = data_.operands(),
            .counts_rows = true};
  }

  void run(Console& console) override {
    Reader reader = data_.open_for_training(settings_.options(), console);
    const Dataset dataset = reader.load(console.execution()).dataset;
    report_reading(reader, console);
    Audit found = audit(dataset.rows(), reader.options(), reader.schema(), console.execution());
    if (!console.json()) {
      return console.print(audit_view(found, dataset.rows(), top_.value_or(kRowsListed)));
    }
    if (top_ && found.suspects.size() > *top_) found.suspects.resize(*top_);
    console.print(audit_json(found, dataset.rows()));
  }

 private:
  Data data_;
  ModelSettings settings_;
  std::optional<std::size_t> top_;
};

}  // namespace

std::unique_ptr<Verb> make_audit() { return std::make_unique<AuditVerb>(); }

}  // namespace bayesift::cli
