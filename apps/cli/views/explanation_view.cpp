#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "bayesift/highlight.hpp"
#include "bayesift/output.hpp"
#include "cli/layout.hpp"
#include "cli/views/views.hpp"

namespace bayesift::cli {
namespace {

constexpr std::size_t kReasonBarWidth = 20;

/// What speaks against the label is also underlined, for those who cannot tell red from green.
std::string coloured(std::string_view text, const std::vector<Evidence>& evidence) {
  std::string shown;
  for (const auto [begin, end, level] : highlights(text, evidence)) {
    const std::string run = printable(text.substr(begin, end - begin));
    shown += level == 0 ? run
                        : fmt::format("\x1b[{}{}m{}\x1b[0m", std::abs(level) > 1 ? "1;" : "",
                                      level > 0 ? "32" : "4;31", run);
  }
  return shown;
}

std::string weight_table(const Explanation& explanation, std::size_t top) {
  const std::vector<FeatureWeight> features = feature_weights(explanation.evidence);
  double strongest = 1e-9;
  for (const FeatureWeight& one : features) strongest = std::max(strongest, std::abs(one.weight));
  Table table("<><<");
  const auto add = [&](double weight, std::string name, double share) {
    table.add({"", fmt::format("{:+.3f}", weight), std::move(name), bar(share, kReasonBarWidth)});
  };
  double rest = 0;
  std::size_t unlisted = 0;
  double sum = explanation.bias;
  for (std::size_t index = 0; index < features.size(); ++index) {
    const FeatureWeight& one = features[index];
    sum += one.weight;
    if (one.weight > 0 ? index < top : features.size() - index <= top) {
      add(one.weight,
          fmt::format("{}{}", one.feature, one.times > 1 ? fmt::format(" ×{}", one.times) : ""),
          std::abs(one.weight) / strongest);
    } else {
      rest += one.weight;
      ++unlisted;
    }
  }
  if (unlisted > 0) add(rest, '(' + counted(unlisted, "other") + ')', 0);
  add(explanation.bias, "(bias)", 0);
  add(sum, "(sum: the log-odds)", 0);
  return table.text();
}

}  // namespace

std::string explanation_view(const Model& model, std::string_view text,
                             const Explanation& explanation, std::size_t top, bool colour) {
  const std::string label = printable(model.classes()[explanation.prediction.class_index].label);
  std::string view = colour ? coloured(text, explanation.evidence) : printable(text);
  if (!text.empty()) view += "\n\n";
  view += fmt::format("{}, {} sure", label, percent(explanation.prediction.probability, 1));
  if (explanation.evidence.empty()) return view + ". The model knows none of these words.\n";
  const std::string rival =
      explanation.against ? printable(model.classes()[*explanation.against].label) : "its absence";
  view += fmt::format(". Plus speaks for {}, minus for {}:\n{}", label, rival,
                      weight_table(explanation, top));
  return view;
}

}  // namespace bayesift::cli
