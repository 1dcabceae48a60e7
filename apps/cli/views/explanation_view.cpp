#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "bayesift/output.hpp"
#include "cli/layout.hpp"
#include "cli/views/views.hpp"

namespace bayesift::cli {
namespace {

constexpr std::size_t kReasonBarWidth = 20;
constexpr std::string_view kPlain = "\x1b[0m";

/// `strength` is from -1, most against, to 1. What speaks against is also underlined, for those
/// who cannot tell red from green.
std::string_view style_of(double strength) {
  if (std::abs(strength) < 0.1) return "";
  if (strength > 0) return strength < 0.5 ? "\x1b[32m" : "\x1b[1;32m";
  return strength > -0.5 ? "\x1b[4;31m" : "\x1b[1;4;31m";
}

/// Without smoothing a weight can be infinite.
double bounded(double weight) { return std::isnan(weight) ? 0 : std::clamp(weight, -1e6, 1e6); }

/// For each byte of the text, the weights of the features over it, each shared among its tokens.
std::vector<double> weight_by_byte(std::size_t size, const std::vector<Evidence>& evidence) {
  std::vector<double> weights(size);
  for (const Evidence& one : evidence) {
    const auto tokens = static_cast<double>(std::ranges::count(one.feature, ' ') + 1);
    for (std::size_t at = one.begin; at < std::min(one.end, size); ++at) {
      weights[at] += bounded(one.weight) / tokens;
    }
  }
  return weights;
}

std::string coloured(std::string_view text, const std::vector<Evidence>& evidence) {
  const std::vector<double> weights = weight_by_byte(text.size(), evidence);
  double strongest = 1e-9;
  for (const double weight : weights) strongest = std::max(strongest, std::abs(weight));
  std::string shown;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    const std::string_view style = style_of(weights[begin] / strongest);
    while (end < text.size() && style_of(weights[end] / strongest) == style) ++end;
    shown += fmt::format("{}{}{}", style, printable(text.substr(begin, end - begin)),
                         style.empty() ? "" : kPlain);
  }
  return shown;
}

struct Feature {
  std::string_view name;
  double weight = 0;
  std::size_t times = 0;
};

/// Each feature once, from the most for to the most against.
std::vector<Feature> totals_of(const std::vector<Evidence>& evidence) {
  std::map<std::string_view, Feature> by_name;
  for (const Evidence& one : evidence) {
    Feature& feature = by_name[one.feature];
    feature = {one.feature, feature.weight + bounded(one.weight), feature.times + 1};
  }
  std::vector<Feature> features;
  features.reserve(by_name.size());
  for (const auto& [name, feature] : by_name) features.push_back(feature);
  std::ranges::stable_sort(features, std::greater(), &Feature::weight);
  return features;
}

std::string weight_table(const Explanation& explanation, std::size_t top) {
  const std::vector<Feature> features = totals_of(explanation.evidence);
  double strongest = 1e-9;
  for (const Feature& one : features) strongest = std::max(strongest, std::abs(one.weight));
  Table table("<><<");
  const auto add = [&](double weight, std::string name, double share) {
    table.add({"", fmt::format("{:+.3f}", weight), std::move(name), bar(share, kReasonBarWidth)});
  };
  double rest = 0;
  std::size_t unlisted = 0;
  double sum = explanation.bias;
  for (std::size_t index = 0; index < features.size(); ++index) {
    const Feature& one = features[index];
    sum += one.weight;
    if (one.weight > 0 ? index < top : features.size() - index <= top) {
      add(one.weight,
          fmt::format("{}{}", one.name, one.times > 1 ? fmt::format(" ×{}", one.times) : ""),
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
