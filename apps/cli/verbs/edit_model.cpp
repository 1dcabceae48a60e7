#include <functional>
#include <optional>

#include "bayesift/errors.hpp"
#include "bayesift/spelling.hpp"
#include "bayesift/trainer.hpp"
#include "cli/change_model.hpp"
#include "cli/data.hpp"
#include "cli/destination.hpp"
#include "cli/settings.hpp"
#include "cli/verb.hpp"
#include "cli/views/changes_view.hpp"

namespace bayesift::cli {
namespace {

/// What sets `update`, `forget` and `correct` apart.
struct Edit {
  void (Trainer::*take)(const Rows&);
  std::string_view summary;
  std::string_view details;
  std::vector<std::string_view> examples;
  /// What is done with --unlabelled, if the verb has it.
  void (Trainer::*take_unlabelled)(const Rows&) = nullptr;
  std::string_view unlabelled_help = {};
};

/// Gives labelled rows to a model.
class EditModel : public Verb {
 public:
  explicit EditModel(Edit edit) : edit_(std::move(edit)) {}

  Syntax syntax() override {
    Option text = data_.text_option();
    text.set = [this, set = text.set](const std::string& value) {
      has_texts_ = true;
      set(value);
    };
    const auto set_label = [this](const std::string& label) { label_ = label; };
    Syntax syntax{
        .summary = edit_.summary,
        .usage = "-m MODEL [DATA... | -t TEXT --label LABEL] [-o MODEL]",
        .details = edit_.details,
        .examples = edit_.examples,
        .groups = {{"Options",
                    {required(model_option(model_, "The model to change.")),
                     text,
                     {"label", "LABEL", "The label of the texts given with -t.", set_label},
                     output_option(output_, "MODEL", "Save there, and leave -m as it is.")}},
                   data_.input_group(),
                   settings_.unlisted_group()},
        .add_operand = data_.operands(),
        .counts_rows = true};
    if (edit_.take_unlabelled != nullptr) {
      syntax.groups[0].options.push_back(data_.unlabelled_option(edit_.unlabelled_help));
    }
    return syntax;
  }

  void run(Console& console) override {
    require_rows();
    const std::string& output = output_.empty() ? model_ : output_;
    std::optional<OutputFile> checked;
    if (!output_.empty()) checked = open_model_destination(output_, data_.all_paths());
    std::optional<Model> before;
    Changes changes;
    const auto change = [&](const Model& model) {
      before = model;
      settings_.check_against(model);
      Trainer trainer =
          has_labelled() ? read_rows(model, console) : Trainer(model, console.execution());
      const auto take = [&](const Rows& rows) {
        std::invoke(edit_.take_unlabelled, trainer, rows);
      };
      data_.read_unlabelled(model.schema(), take, console);
      Model changed = trainer.finish();
      changes = trainer.changes();
      return changed;
    };
    const Model after = change_model(model_, output, change, console, data_.all_paths());
    announce_changes(before.value(), after, changes, output, console);
  }

 private:
  void require_rows() const {
    if (has_texts_ && !label_) throw UsageError("-t needs --label, the label of the text.");
    if (has_texts_) return;
    if (label_)
      throw UsageError("--label goes with -t. To name a file's column, use --label-column.");
    if (!data_.has_unlabelled()) data_.require_paths();
  }

  bool has_labelled() const { return has_texts_ || !data_.paths().empty(); }

  Trainer read_rows(const Model& model, Console& console) const {
    Reader reader =
        label_ ? data_.open_for_predicting(model, console) : data_.open_for_model(model, console);
    Schema schema = model.schema();
    if (schema.weight_column.empty()) schema.weight_column = reader.schema().weight_column;
    const Execution execution = console.execution();
    Trainer trainer(model.options(), schema, execution);
    trainer.merge(model);
    const std::string label =
        label_ && !model.find_class(*label_) ? spelled(*label_) : label_.value_or("");
    const auto take = [&](const Batch& batch) {
      Rows rows = batch.rows;
      const std::vector<std::string_view> labels(label_ ? rows.size() : 0, label);
      if (label_) rows.labels = labels;
      std::invoke(edit_.take, trainer, rows);
    };
    reader.read(take, {}, execution);
    report_reading(reader, console);
    return trainer;
  }

  Edit edit_;
  std::string model_;
  std::string output_;
  bool has_texts_ = false;
  std::optional<std::string> label_;
  Data data_;
  ModelSettings settings_;
};

}  // namespace

std::unique_ptr<Verb> make_correct() {
  return std::make_unique<EditModel>(
      Edit{&Trainer::correct,
           "Give texts their right labels.",
           "Each text gets its label from then on, and the model learns from it. If the model had "
           "learned the text with another label, that is taken back. forget undoes a correction.",
           {"bayesift correct -m reviews.bsm corrections.csv",
            "bayesift correct -m reviews.bsm -t \"Not bad at all\" --label positive"}});
}

std::unique_ptr<Verb> make_update() {
  return std::make_unique<EditModel>(Edit{
      &Trainer::update,
      "Add labelled rows to a model.",
      "They may bring new classes. The model becomes that of training on all the rows at once. "
      "Rows that it gets nearly all wrong are taken as corrections.",
      {"bayesift update -m reviews.bsm new.csv"},
      &Trainer::add_unlabelled,
      "Rows without labels, to learn from too."});
}

std::unique_ptr<Verb> make_forget() {
  return std::make_unique<EditModel>(Edit{
      &Trainer::forget,
      "Take labelled rows or corrections out of a model.",
      "The model becomes that of training without them. If one of them cannot have been learned, "
      "nothing is changed.",
      {"bayesift forget -m reviews.bsm withdrawn.csv"},
      &Trainer::forget_unlabelled,
      "Rows to take out of those that were given without labels."});
}

}  // namespace bayesift::cli
