#include "cli/data.hpp"
#include "cli/layout.hpp"
#include "cli/settings.hpp"
#include "cli/verb.hpp"
#include "json/json.hpp"

namespace bayesift::cli {
namespace {

/// Of the batch that this thread has, until its turn to be printed comes.
thread_local std::string lines;

void add_json(std::span<const std::string_view> tokens, bool are_last) {
  append_tokens_json(lines, tokens, are_last);
}

void add_plain(std::span<const std::string_view> tokens, bool are_last) {
  (lines += printable(joined(tokens, " "))) += are_last ? '\n' : ' ';
}

class Tokenize : public Verb {
 public:
  Syntax syntax() override {
    return {
        .summary = "Show the tokens that a text becomes.",
        .usage = "[-t TEXT... | DATA...] [-m MODEL]",
        .details = "Each text gives one line.",
        .examples = {"bayesift tokenize -t \"Didn't <b>love</b> it :(\"",
                     "bayesift tokenize --stop-words english --stem english -t \"The cats ran\""},
        .groups = {{"Options",
                    {data_.text_option(), model_option(model_, "Use this model's text options.")}},
                   settings_.text_group(),
                   data_.input_group()},
        .add_operand = data_.operands()};
  }

  void run(Console& console) override {
    TextOptions options = settings_.text();
    Schema schema;
    if (!model_.empty()) {
      const Model model = Model::load(model_);
      settings_.check_against(model);
      options = model.options().text;
      schema.text = model.schema().text;
    }
    Reader reader = data_.open_for_predicting(schema, console);
    const auto tokenize_batch = [&](const Batch& batch) {
      lines.clear();
      tokenize(batch.rows.texts, options, console.json() ? add_json : add_plain);
    };
    reader.read(
        tokenize_batch, [&](const Batch&) { console.print(lines); }, console.execution(false));
    report_reading(reader, console);
  }

 private:
  Data data_;
  ModelSettings settings_;
  std::string model_;
};

}  // namespace

std::unique_ptr<Verb> make_tokenize() { return std::make_unique<Tokenize>(); }

}  // namespace bayesift::cli
