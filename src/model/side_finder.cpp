#include "model/side_finder.hpp"

#include <algorithm>
#include <cmath>

namespace bayesift {

double negation_scale(double length_scale) {
  return length_scale * std::sqrt(std::sqrt(length_scale));
}

void SideFinder::find(FeatureIndex side, std::span<const Key> words,
                      std::span<const std::uint32_t> unknown) {
  find_negated(words, negations_);
  const auto search = [&](Matcher& matcher, const auto& places, auto key_of) {
    if (places.empty()) return Matches{};
    std::ranges::transform(places, at_least(keys_, places.size()), key_of);
    return matcher.match(side, {keys_.data(), places.size()}, true);
  };
  negated_words_ = search(negated_matcher_, negations_,
                          [&](Negated one) { return negated_key(words[one.position]); });
  unlabelled_words_ =
      search(unlabelled_matcher_, unknown, [&](std::uint32_t position) { return words[position]; });
}

}  // namespace bayesift
