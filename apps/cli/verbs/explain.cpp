#include <fmt/core.h>

#include "bayesift/errors.hpp"
#include "cli/data.hpp"
#include "cli/layout.hpp"
#include "cli/settings.hpp"
#include "cli/verb.hpp"
#include "cli/views/views.hpp"
#include "json/json.hpp"

namespace bayesift::cli {
namespace {

class Explain : public Verb {
 public:
  Syntax syntax() override {
    return {.summary = "Show the words for and against a prediction.",
            .usage = "-m MODEL [-t TEXT... | DATA... [--row N]]",
            .details =
                "The weights and the bias add up to the log-odds of the prediction against "
                "the runner-up. On a terminal the words are coloured in place.",
            .examples = {"bayesift explain -m reviews.bsm -t \"Not as good as it looks\"",
                         "bayesift explain -m reviews.bsm new.csv --row 17"},
            .groups = {{"Options",
                        {required(model_option(model_)), data_.text_option(),
                         count_option("row", row_, 1, "Explain only this row of DATA, from 1."),
                         count_option("top", top_, 1,
                                      "How many features to list each way. Default: 8; --json "
                                      "gives all.")}},
                       data_.input_group()},
            .add_operand = data_.operands()};
  }

  void run(Console& console) override {
    const Model model = Model::load(model_);
    Reader reader = data_.open_for_predicting(model, console);
    const auto explain_batch = [&](const Batch& batch) {
      for (std::size_t row = 0; row < batch.rows.size(); ++row) {
        const std::uint64_t number = batch.first_row + row + 1;
        if (row_ != 0 && row_ != number) continue;
        const Explanation explanation = model.explain(batch.rows, row);
        model.require_unchanged();
        console.print(console.json()
                          ? explanation_json(model, explanation)
                          : (row_ == 0 && number > 1 ? "\n" : "") +
                                explanation_view(model, batch.rows.texts[row], explanation, top_,
                                                 console.has_colour()));
      }
    };
    const std::uint64_t rows = reader.read({}, explain_batch, console.execution(false));
    report_reading(reader, console);
    if (row_ > rows) {
      throw UsageError(fmt::format("--row {} is past the end of {}.", row_, counted(rows, "row")));
    }
  }

 private:
  std::string model_;
  Data data_;
  std::uint64_t row_ = 0;
  std::size_t top_ = 8;
};

}  // namespace

std::unique_ptr<Verb> make_explain() { return std::make_unique<Explain>(); }

}  // namespace bayesift::cli
