#include "bayesift/highlight.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/strings.hpp"

namespace bayesift {
namespace {

/// Part of a text, in bytes, the end excluded.
struct Passage {
  std::size_t begin;
  std::size_t end;
};

/// Makes a weight safe to add up, since an extreme number in a column can give an infinite one.
double bounded(double weight) { return std::isnan(weight) ? 0 : std::clamp(weight, -1e6, 1e6); }

/// Gives each byte of the text the weight of its token. A phrase shares its weight among its
/// tokens.
std::vector<float> weigh_bytes(std::size_t size, std::span<const Evidence> evidence) {
  std::vector<float> weights(size);
  for (const Evidence& item : evidence) {
    const auto tokens = static_cast<double>(std::ranges::count(item.feature, ' ') + 1);
    const auto share = static_cast<float>(bounded(item.weight) / tokens);
    for (std::size_t at = item.begin; at < std::min(item.end, size); ++at) weights[at] += share;
  }
  return weights;
}

/// Moves `offset` back to the start of its word or, in a script without spaces, of its character.
std::size_t word_start(std::string_view text, std::size_t offset) {
  constexpr std::size_t kLongestWord = 30;
  if (offset == 0 || offset >= text.size()) return std::min(offset, text.size());
  const std::size_t space = text.find_last_of(" \n", offset - 1);
  const std::size_t start = space == text.npos ? 0 : space + 1;
  return offset - start <= kLongestWord ? start : character_start(text, offset);
}

Passage weightiest_passage(std::string_view text, std::span<const float> weights,
                           std::size_t length) {
  if (text.size() <= length) return {0, text.size()};
  double gain = 0;
  double best_gain = 0;
  std::size_t best = 0;
  for (std::size_t begin = 1; begin + length <= text.size(); ++begin) {
    gain += std::pow(weights[begin + length - 1], 2) - std::pow(weights[begin - 1], 2);
    if (gain <= best_gain) continue;
    best_gain = gain;
    best = begin;
  }
  // The earliest best passage ends on a weighty word: let a little of what follows be seen.
  const std::size_t begin = best == 0 ? 0 : std::min(best + length / 8, text.size() - length);
  return {word_start(text, begin), word_start(text, begin + length)};
}

int level_of(float weight, float strongest) {
  const float strength = std::abs(weight);
  const int level =
      (strength > 0.2F * strongest) + (strength > 0.4F * strongest) + (strength > 0.7F * strongest);
  return weight < 0 ? -level : level;
}

}  // namespace

std::vector<Highlight> highlights(std::string_view text, std::span<const Evidence> evidence,
                                  std::size_t most_bytes) {
  const std::vector<float> weights = weigh_bytes(text.size(), evidence);
  float strongest = 0;
  for (const float weight : weights) strongest = std::max(strongest, std::abs(weight));
  const Passage passage = weightiest_passage(text, weights, most_bytes);
  std::vector<Highlight> runs;
  for (std::size_t at = passage.begin; at < passage.end; ++at) {
    const int level = level_of(weights[at], strongest);
    if (runs.empty() || runs.back().level != level) runs.push_back({at, at, level});
    ++runs.back().end;
  }
  return runs;
}

std::vector<FeatureWeight> feature_weights(std::span<const Evidence> evidence) {
  std::map<std::string_view, FeatureWeight> by_name;
  for (const Evidence& item : evidence) {
    FeatureWeight& sum = by_name[item.feature];
    sum = {item.feature, sum.weight + bounded(item.weight), sum.times + 1};
  }
  std::vector<FeatureWeight> features;
  features.reserve(by_name.size());
  for (const auto& [name, sum] : by_name) features.push_back(sum);
  std::ranges::stable_sort(features, std::greater(), &FeatureWeight::weight);
  return features;
}

}  // namespace bayesift
