#include <fmt/core.h>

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

/// What sets `update` and its inverse, `forget`, apart.
struct Direction {
  void (Trainer::*count)(const Rows&);
  std::string_view deed;
  std::string_view summary;
  std::string_view details;
  std::string_view example;
};

constexpr Direction kUpdate{
    &Trainer::add, "Added", "Add labelled rows to a model.",
    "They may bring new classes. The counts become those of training on all the rows at once.",
    "bayesift update -m reviews.bsm corrections.csv"};

constexpr Direction kForget{
    &Trainer::forget, "Forgot", "Take labelled rows out of a model.",
    "The counts become those of training without them. If they were not all in the model, so that "
    "a count would go below zero, nothing is changed.",
    "bayesift forget -m reviews.bsm withdrawn.csv"};

/// A misspelt label would otherwise become a class unnoticed.
void tell_of_new_classes(const Model& before, const Model& after, Console& console) {
  std::vector<std::string> labels;
  for (const ClassInfo& info : after.classes()) {
    if (!before.find_class(info.label)) labels.push_back(info.label);
  }
  if (labels.empty()) return;
  console.aside(
      fmt::format("New class{}: {}.", labels.size() == 1 ? "" : "es", quoted_list(labels)));
}

class Recount : public Verb {
 public:
  explicit Recount(const Direction& direction) : direction_(direction) {}

  Syntax syntax() override {
    return {.summary = direction_.summary,
            .usage = "-m MODEL DATA... [-o MODEL]",
            .details = direction_.details,
            .examples = {direction_.example},
            .groups = {{"Options",
                        {required(model_option(model_, "The model to change.")),
                         output_option(output_, "MODEL", "Save there, and leave -m as it is.")}},
                       data_.input_group(),
                       settings_.unlisted_group()},
            .add_operand = data_.operands(),
            .counts_rows = true};
  }

  void run(Console& console) override {
    data_.require_paths();
    const std::string& output = output_.empty() ? model_ : output_;
    std::optional<OutputFile> checked;
    if (!output_.empty()) checked = open_model_destination(output_, data_.paths());
    std::uint64_t rows = 0;
    const auto change = [&](const Model& model) {
      settings_.check_against(model);
      const Execution execution = console.execution();
      Trainer trainer(model, execution);
      Reader reader = data_.open_for_model(model, console);
      rows = reader.read([&](const Batch& batch) { (trainer.*direction_.count)(batch.rows); }, {},
                         execution);
      report_reading(reader, console);
      Model changed = trainer.finish();
      tell_of_new_classes(model, changed, console);
      return changed;
    };
    const Model changed = change_model(model_, output, change, console, data_.paths());
    announce_model(changed, output, fmt::format("{} {}", direction_.deed, counted(rows, "row")),
                   console);
  }

 private:
  const Direction& direction_;
  std::string model_;
  std::string output_;
  Data data_;
  ModelSettings settings_;
};

}  // namespace

std::unique_ptr<Verb> make_update() { return std::make_unique<Recount>(kUpdate); }
std::unique_ptr<Verb> make_forget() { return std::make_unique<Recount>(kForget); }

}  // namespace bayesift::cli
