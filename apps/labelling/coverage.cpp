#include "labelling/coverage.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <unordered_map>

#include "bayesift/text.hpp"

namespace bayesift::labelling {
namespace {

/// A text is compared by its first words, which bounds the time.
constexpr std::size_t kWordsCompared = 150;

/// The cosines between some texts and the first few of them.
class Cosines {
 public:
  Cosines(std::span<const std::string_view> texts, std::size_t targets) : targets_(targets) {
    std::unordered_map<std::size_t, std::uint32_t> numbers;
    std::vector<std::uint32_t> words;
    tokenize(texts, {}, [&](std::span<const std::string_view> tokens, bool are_last) {
      for (const auto token :
           tokens.first(std::min(tokens.size(), kWordsCompared - words.size()))) {
        const std::size_t hash = std::hash<std::string_view>()(token);
        words.push_back(numbers.try_emplace(hash, numbers.size()).first->second);
      }
      if (!are_last) return;
      std::sort(words.begin(), words.end());
      words_of_.emplace_back(words.begin(), std::unique(words.begin(), words.end()));
      words.clear();
    });
    weigh(numbers.size());
  }

  std::vector<float> of(std::size_t text) const {
    std::vector<float> cosines(targets_);
    for (const std::uint32_t word : words_of_[text]) {
      const float squared_rarity = squared_rarities_[word];
      for (const std::uint32_t target : targets_with_[word]) cosines[target] += squared_rarity;
    }
    for (std::size_t at = 0; at < targets_; ++at) cosines[at] *= scales_[text] * scales_[at];
    return cosines;
  }

 private:
  void weigh(std::size_t vocabulary) {
    std::vector<double> texts_with(vocabulary);
    targets_with_.resize(vocabulary);
    for (std::uint32_t text = 0; text < words_of_.size(); ++text) {
      for (const std::uint32_t word : words_of_[text]) {
        ++texts_with[word];
        if (text < targets_) targets_with_[word].push_back(text);
      }
    }
    for (const double count : texts_with) {
      const double rarity = 1 + std::log(static_cast<double>(words_of_.size() + 1) / (count + 1));
      squared_rarities_.push_back(count < 2 ? 0 : static_cast<float>(rarity * rarity));
    }
    for (const auto& words : words_of_) {
      float sum = 0;
      for (const std::uint32_t word : words) sum += squared_rarities_[word];
      scales_.push_back(sum > 0 ? 1 / std::sqrt(sum) : 0);
    }
  }

  std::size_t targets_;
  std::vector<std::vector<std::uint32_t>> words_of_;
  std::vector<std::vector<std::uint32_t>> targets_with_;
  std::vector<float> squared_rarities_;
  std::vector<float> scales_;
};

}  // namespace

std::vector<std::size_t> pick_covering(std::span<const std::string_view> texts,
                                       std::span<const double> weights, std::size_t candidates,
                                       std::span<const std::string_view> known, std::size_t count) {
  std::vector<std::string_view> all(texts.begin(), texts.end());
  all.insert(all.end(), known.begin(), known.end());
  const Cosines cosines(all, texts.size());
  std::vector<float> covered(texts.size());
  const auto cover = [&](const std::vector<float>& by) {
    for (std::size_t at = 0; at < by.size(); ++at) covered[at] = std::max(covered[at], by[at]);
  };
  for (std::size_t text = texts.size(); text < all.size(); ++text) cover(cosines.of(text));

  std::vector<std::vector<float>> offers;
  while (offers.size() < std::min(candidates, texts.size())) {
    offers.push_back(cosines.of(offers.size()));
  }
  std::vector<std::size_t> picks;
  while (picks.size() < count) {
    std::vector<double> gains(offers.size());
    for (std::size_t offer = 0; offer < offers.size(); ++offer) {
      for (std::size_t at = 0; at < covered.size(); ++at) {
        const float cosine = offers[offer][at];
        if (cosine <= covered[at] || at == offer) continue;
        gains[offer] += weights[offer] * weights[at] * (cosine - covered[at]);
      }
    }
    const auto best = std::ranges::max_element(gains);
    if (best == gains.end() || *best == 0) break;
    picks.push_back(best - gains.begin());
    cover(offers[picks.back()]);
  }
  return picks;
}

}  // namespace bayesift::labelling
