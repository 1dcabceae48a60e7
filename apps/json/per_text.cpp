// The documents that grow with a text are written directly: building a tree of them first would
// take several times as long as finding what they say.

#include <fmt/compile.h>

#include <cmath>
#include <iterator>

#include "bayesift/output.hpp"
#include "json/json.hpp"

namespace bayesift {
namespace {

std::string number_json(double number) {
  return std::isfinite(number) ? fmt::to_string(number) : "null";
}

std::string label_json(const Model& model, std::optional<std::uint32_t> class_index) {
  if (!class_index) return "null";
  std::string label;
  append_json_string(label, model.classes()[*class_index].label);
  return label;
}

/// Ends a document whose last member is an array, with a comma after each item so far.
std::string ended(std::string line) {
  if (line.ends_with(',')) line.pop_back();
  line += "]}\n";
  return line;
}

}  // namespace

std::string explanation_json(const Model& model, const Explanation& explanation) {
  std::string line =
      fmt::format(R"({{"prediction":{},"confidence":{},"against":{},"bias":{},"evidence":[)",
                  label_json(model, explanation.prediction.class_index),
                  number_json(explanation.prediction.probability),
                  label_json(model, explanation.against), number_json(explanation.bias));
  for (const Evidence& one : explanation.evidence) {
    line += R"({"feature":)";
    append_json_string(line, one.feature);
    fmt::format_to(std::back_inserter(line), FMT_COMPILE(R"(,"weight":{},"begin":{},"end":{}}},)"),
                   number_json(one.weight), one.begin, one.end);
  }
  return ended(std::move(line));
}

void append_tokens_json(std::string& lines, std::span<const std::string_view> tokens,
                        bool are_last) {
  if (!lines.ends_with(',')) lines += R"({"tokens":[)";
  for (const std::string_view token : tokens) {
    append_json_string(lines, token);
    lines += ',';
  }
  if (are_last) lines = ended(std::move(lines));
}

}  // namespace bayesift
