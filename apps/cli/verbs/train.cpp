#include "bayesift/trainer.hpp"
#include "cli/change_model.hpp"
#include "cli/data.hpp"
#include "cli/destination.hpp"
#include "cli/layout.hpp"
#include "cli/settings.hpp"
#include "cli/verb.hpp"
#include "cli/views/views.hpp"

namespace bayesift::cli {
namespace {

class Train : public Verb {
 public:
  Syntax syntax() override {
    return {.summary = "Learn a model from labelled rows.",
            .usage = "DATA... -o MODEL",
            .details =
                "The text and label columns are found by themselves, and the default kind tunes "
                "itself, so most data needs no option.",
            .examples = {"bayesift train reviews.csv -o reviews.bsm",
                         "bayesift train mail.tsv --label-column folder --kind nbsvm -o mail.bsm"},
            .groups =
                {{"Options",
                  {required(output_option(output_, "MODEL", "Where to save it.")),
                   data_.unlabelled_option(
                       "Rows without labels, to learn from too. It helps most with few labels.")}},
                 data_.input_group(),
                 settings_.model_group(),
                 settings_.text_group()},
            .add_operand = data_.operands(),
            .counts_rows = true};
  }

  void run(Console& console) override {
    const Options options = settings_.options();
    const OutputFile checked =
        open_model_destination(output_, data_.all_paths(), settings_.files());
    const Execution execution = console.execution();
    Reader reader = data_.open_for_training(options, console);
    Trainer trainer(reader.options(), reader.schema(), execution);
    reader.read([&](const Batch& batch) { trainer.add(batch.rows); }, {}, execution);
    report_reading(reader, console);
    const std::uint64_t unlabelled = data_.read_unlabelled(
        reader.schema(), [&](const Rows& rows) { trainer.add_unlabelled(rows); }, console);
    const Model model = trainer.finish();
    save_model(model, output_, data_.all_paths(), console);
    announce_model(model, output_, "Trained on " + counted(model.rows(), "row"), console);
    if (model.unlabelled_rows() < unlabelled) {
      console.note("Of " + counted(unlabelled, "unlabelled text") +
                   ", copies count once, and past four million words a random sample is enough.");
    }
    if (model.kept_rows() != 0) {
      console.note(
          "The model holds the words of its rows. Guard it like the data, and compact it to ship "
          "it.");
    }
  }

 private:
  Data data_;
  ModelSettings settings_;
  std::string output_;
};

}  // namespace

std::unique_ptr<Verb> make_train() { return std::make_unique<Train>(); }

}  // namespace bayesift::cli
