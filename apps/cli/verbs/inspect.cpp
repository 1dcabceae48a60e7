#include "cli/settings.hpp"
#include "cli/verb.hpp"
#include "cli/views/views.hpp"
#include "json/json.hpp"

namespace bayesift::cli {
namespace {

class Inspect : public Verb {
 public:
  Syntax syntax() override {
    return {
        .summary = "Show what a model holds, and check it for damage.",
        .usage = "-m MODEL [--top N] [--counts]",
        .details =
            "It lists the options, the classes, and the features that tell each class "
            "from the others.",
        .examples = {"bayesift inspect -m reviews.bsm --top 20",
                     "bayesift inspect -m reviews.bsm --counts > counts.csv"},
        .groups = {{"Options",
                    {required(model_option(model_, "The model to inspect.")),
                     count_option("top", top_, 0, "Features to list for each class. Default: 10."),
                     flag_option("counts", counts_,
                                 "Instead write each feature's count in each class, as CSV.")}}}};
  }

  void run(Console& console) override {
    const Model model = Model::load(model_);
    model.verify(console.execution());
    if (counts_) return print_counts(model, console);
    console.print(console.json() ? model_json(model, top_) : model_view(model, top_));
  }

 private:
  std::string model_;
  std::size_t top_ = 10;
  bool counts_ = false;
};

}  // namespace

std::unique_ptr<Verb> make_inspect() { return std::make_unique<Inspect>(); }

}  // namespace bayesift::cli
