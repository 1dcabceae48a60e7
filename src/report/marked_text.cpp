#include "report/marked_text.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace bayesift::report {
namespace {

/// Part of a text, in bytes, the end excluded.
struct Passage {
  std::size_t begin;
  std::size_t end;
};

/// For each byte of the text, the weight of the token that it is in. A phrase's weight is shared
/// among its tokens.
std::vector<float> weigh_bytes(std::size_t size, std::span<const Evidence> evidence) {
  std::vector<float> weights(size);
  for (const Evidence& item : evidence) {
    // Without smoothing, one word can settle the matter with an infinite weight.
    const double weight = std::clamp(item.weight, -1e6, 1e6);
    const auto tokens = static_cast<double>(std::ranges::count(item.feature, ' ') + 1);
    for (std::size_t at = item.begin; at < std::min(item.end, size); ++at) {
      weights[at] += static_cast<float>(weight / tokens);
    }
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

/// From -3, strongly against, to 3, strongly for. 0 is not marked.
int level_of(float weight, float strongest) {
  const float strength = std::abs(weight);
  const int level =
      (strength > 0.2F * strongest) + (strength > 0.4F * strongest) + (strength > 0.7F * strongest);
  return weight < 0 ? -level : level;
}

Html marked(std::string_view run, int level) {
  const std::size_t begin = run.find_first_not_of(' ');
  if (level == 0 || begin == run.npos) return html("{}", run);
  const std::size_t end = run.find_last_not_of(' ') + 1;
  return html("{}<mark class={}{}>{}</mark>{}", run.substr(0, begin), level > 0 ? "for" : "against",
              std::abs(level), run.substr(begin, end - begin), run.substr(end));
}

}  // namespace

Html marked_text(std::string_view text, std::span<const Evidence> evidence,
                 std::size_t most_bytes) {
  const std::vector<float> weights = weigh_bytes(text.size(), evidence);
  float strongest = 0;
  for (const float weight : weights) strongest = std::max(strongest, std::abs(weight));
  const Passage passage = weightiest_passage(text, weights, most_bytes);

  Html result = html("<p class=text dir=auto>{}", passage.begin > 0 ? "… " : "");
  for (std::size_t begin = passage.begin, end = begin; begin < passage.end; begin = end) {
    const int level = level_of(weights[begin], strongest);
    while (end < passage.end && level_of(weights[end], strongest) == level) ++end;
    const std::string_view run = text.substr(begin, end - begin);
    result.add("{}", marked(run, level));
  }
  return result.add("{}</p>", passage.end < text.size() ? " …" : "");
}

}  // namespace bayesift::report
