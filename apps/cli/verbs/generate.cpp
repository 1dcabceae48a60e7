#include "bayesift/errors.hpp"
#include "cli/help.hpp"
#include "cli/verb.hpp"

namespace bayesift::cli {
namespace {

class Generate : public Verb {
 public:
  Syntax syntax() override {
    return {.summary = "Print the manual page, or completion for a shell.",
            .usage = "man|bash|zsh|fish",
            .details = "Installing bayesift puts them in place.",
            .examples = {"source <(bayesift generate bash)", "bayesift generate man | man -l -"},
            .groups = {},
            .add_operand = [this](const std::string& word) { what_ += word; }};
  }

  void run(Console& console) override {
    if (what_ == "man") return console.print(manual_page());
    if (what_ == "bash") return console.print(bash_completion());
    if (what_ == "zsh") return console.print(zsh_completion());
    if (what_ == "fish") return console.print(fish_completion());
    throw UsageError("generate takes one of man, bash, zsh and fish.");
  }

 private:
  std::string what_;
};

}  // namespace

std::unique_ptr<Verb> make_generate() { return std::make_unique<Generate>(); }

}  // namespace bayesift::cli
