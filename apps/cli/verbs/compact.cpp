#include "bayesift/compact.hpp"

#include <fmt/core.h>

#include "cli/change_model.hpp"
#include "cli/destination.hpp"
#include "cli/layout.hpp"
#include "cli/settings.hpp"
#include "cli/verb.hpp"
#include "json/json.hpp"

namespace bayesift::cli {
namespace {

class Compact : public Verb {
 public:
  Syntax syntax() override {
    const auto set_size = [this](const std::string& size) {
      options_.size = parse_size("size", size);
    };
    return {.summary = "Make a small model for shipping.",
            .usage = "-m MODEL -o MODEL [--size 1MB]",
            .details =
                "It keeps the most useful features and no counts, so keep the full model "
                "to update.",
            .examples = {"bayesift compact -m reviews.bsm -o small.bsm --size 500KB"},
            .groups = {{"Options",
                        {required(model_option(model_, "The full model.")),
                         required(output_option(output_, "MODEL", "Where to save the small one.")),
                         {"size", "SIZE", "The most that it may take. Default: 1MB.", set_size},
                         flag_option("keep-rare", options_.keep_rare,
                                     "Allow features that only one row had, which may give that "
                                     "row away.")}}}};
  }

  void run(Console& console) override {
    const OutputFile checked = open_model_destination(output_, {}, {model_});
    const Model full = Model::load(model_);
    const Model small = compact(full, options_, console.execution());
    full.require_unchanged();
    save_model(small, output_, {}, console);
    if (console.json()) return console.print(model_json(small));
    if (console.quiet()) return;
    console.print(fmt::format("Saved {}: {} of {}, in {} instead of {}.\n", printable(output_),
                              grouped(small.features()), counted(full.features(), "feature"),
                              bytes(small.size_in_bytes()), bytes(full.size_in_bytes())));
  }

 private:
  std::string model_;
  std::string output_;
  CompactOptions options_;
};

}  // namespace

std::unique_ptr<Verb> make_compact() { return std::make_unique<Compact>(); }

}  // namespace bayesift::cli
