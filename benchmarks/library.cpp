// Times the public C++ API on rows that are already in memory.
//
//   bench_library KIND TRAIN TEST NEW OLD
//
// NEW and OLD are a few rows to add and to forget. Each line of standard input names a verb, and is
// answered with the seconds that it took, so that the caller can run a peer in between.

#include <bayesift/audit.hpp>
#include <bayesift/compact.hpp>
#include <bayesift/evaluate.hpp>
#include <bayesift/input.hpp>
#include <bayesift/trainer.hpp>
#include <chrono>
#include <functional>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>

namespace {

using namespace bayesift;

Options options_for(std::string_view kind) {
  Options options;
  for (const auto& spec : model_option_specs()) {
    if (spec.name == "kind") spec.set(options, kind);
  }
  return options;
}

Dataset load(const std::string& path) {
  return Reader::for_training({{path}}, {}, {}).load().dataset;
}

class Jobs {
 public:
  explicit Jobs(std::span<char*> arguments)
      : options_(options_for(arguments[0])),
        train_(load(arguments[1])),
        test_(load(arguments[2])),
        new_(load(arguments[3])),
        old_(load(arguments[4])) {}

  /// Makes the models that `verb` needs, and returns the work to be timed.
  std::function<void()> prepare(const std::string& verb) {
    if (verb == "train") return [this] { train(train_.rows(), options_); };
    if (verb == "audit") return [this] { audit(train_.rows(), options_); };
    if (verb == "merge") return merging();
    if (!model_) model_ = train(train_.rows(), options_);
    const Model& model = *model_;
    if (verb == "predict") return [&] { model.predict(test_.rows()); };
    if (verb == "compact") return [&] { compact(model, {}); };
    if (verb == "update") return changing(model, &Trainer::add, new_.rows());
    if (verb == "forget") return changing(model, &Trainer::forget, old_.rows());
    if (verb == "explain") {
      return [&] {
        for (std::size_t row = 0; row < new_.size(); ++row) model.explain(new_.rows(), row);
      };
    }
    if (verb == "evaluate") {
      return [&] {
        Evaluator evaluator;
        evaluator.add(model, test_.rows());
        evaluator.finish();
      };
    }
    throw std::invalid_argument("there is no verb '" + verb + "'");
  }

 private:
  static std::function<void()> changing(const Model& model, void (Trainer::*change)(const Rows&),
                                        const Rows& rows) {
    return [=] {
      Trainer trainer(model);
      (trainer.*change)(rows);
      trainer.finish();
    };
  }

  std::function<void()> merging() const {
    const Rows rows = train_.rows();
    const std::size_t half = rows.size() / 2;
    return [first = train(rows.slice(0, half), options_),
            second = train(rows.slice(half, rows.size() - half), options_)] {
      Trainer trainer(first);
      trainer.merge(second);
      trainer.finish();
    };
  }

  Options options_;
  Dataset train_, test_, new_, old_;
  std::optional<Model> model_;
};

}  // namespace

int main(int count, char** arguments) try {
  if (count != 6) {
    std::cerr << "usage: bench_library KIND TRAIN TEST NEW OLD\n";
    return 2;
  }
  Jobs jobs({arguments + 1, arguments + count});
  for (std::string verb; std::getline(std::cin, verb);) {
    const auto work = jobs.prepare(verb);
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    std::cout << taken.count() << '\n' << std::flush;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "bench_library: " << error.what() << '\n';
  return 1;
}
