#include <fmt/core.h>

#include <algorithm>

#include "bayesift/errors.hpp"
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

/// Runs `step`, and makes sure that an error in it says which of the models is meant.
template <class Step>
auto naming(const std::string& path, Step step) {
  try {
    return step();
  } catch (const ModelError& error) {
    if (std::string_view(error.what()).starts_with(path)) throw;
    throw ModelError(fmt::format("{}: {}", path, error.what()));
  }
}

class Merge : public Verb {
 public:
  Syntax syntax() override {
    return {
        .summary = "Join models that were trained apart.",
        .usage = "MODEL... -o MODEL [--tune DATA]",
        .details =
            "They must have the same options. The model becomes that of training on "
            "all their rows at once.",
        .examples = {"bayesift merge north.bsm south.bsm -o all.bsm"},
        .groups = {{"Options",
                    {required(output_option(output_, "MODEL", "Where to save the result.")),
                     repeatable(
                         {"tune", "DATA",
                          "For models of version 0.1.0, which keep no rows: labelled rows to fit "
                          "the mix of --kind auto on again. They are not counted. May be repeated.",
                          tune_.operands()})}},
                   tune_.input_group()},
        .add_operand = [this](const std::string& path) { models_.push_back(path); },
        .counts_rows = true};
  }

  void run(Console& console) override {
    if (models_.size() < (tune_.paths().empty() ? 2 : 1)) {
      throw UsageError("merge needs two models or more, or one with --tune.");
    }
    const OutputFile checked = open_model_destination(output_, tune_.paths());
    // A model that is also the output goes first, so that it is locked while it is changed.
    std::stable_partition(models_.begin(), models_.end(),
                          [&](auto& path) { return is_same_file(path, output_); });
    std::vector<std::string> sources = models_;
    sources.insert(sources.end(), tune_.paths().begin(), tune_.paths().end());
    const Model merged = change_model(
        models_[0], output_, [&](const Model& first) { return merge_into(first, console); },
        console, sources);
    announce_model(merged, output_, "Merged " + counted(models_.size(), "model"), console);
  }

 private:
  Model merge_into(const Model& first, Console& console) const {
    if (!tune_.paths().empty() && !tunes_itself(first.options().kind)) {
      throw UsageError(fmt::format("--tune is for --kind auto; --kind {} has nothing to tune.",
                                   name_of(first.options().kind)));
    }
    const Execution execution = console.execution();
    Trainer trainer = naming(models_[0], [&] { return Trainer(first, execution); });
    for (const std::string& path : std::span(models_).subspan(1)) {
      naming(path, [&] { trainer.merge(Model::load(path)); });
    }
    if (!tune_.paths().empty()) {
      Reader reader = tune_.open_for_model(first, console);
      reader.read([&](const Batch& batch) { trainer.tune_on(batch.rows); }, {}, execution);
      report_reading(reader, console);
    }
    Model merged = trainer.finish();
    if (!tune_.paths().empty() && merged.kept_rows() == merged.rows()) {
      console.note("--tune was not needed: the model is tuned on the rows that it keeps.");
    }
    return merged;
  }

  std::vector<std::string> models_;
  std::string output_;
  Data tune_;
};

}  // namespace

std::unique_ptr<Verb> make_merge() { return std::make_unique<Merge>(); }

}  // namespace bayesift::cli
