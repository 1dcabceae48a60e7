#include "train/self_training.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "model/scorer.hpp"

namespace bayesift {
namespace {

constexpr int kGuessingRounds = 8;
constexpr int kBalancingRounds = 4;
/// Scores are scaled to this standard deviation, which sets how sure the guesses are.
constexpr double kSpreadOfScores = 2;
/// The smoothing of a word's counts, in rows for each class.
constexpr float kSmoothingOfGuesses = 1.5F;
constexpr float kTiny = 1e-12F;

class SelfTrainer {
 public:
  SelfTrainer(const WordBags& bags, const LabelledCounts& labelled, bool multi_label)
      : bags_(bags),
        labelled_(labelled),
        classes_(labelled.classes.size()),
        labels_(classes_ - multi_label),
        table_(labelled.words),
        guesses_(bags.size() * classes_) {}

  WordWeights train() && {
    for (int round = 0;; ++round) {
      weigh_counts();
      score_texts();
      const float gain = standardise_scores();
      if (round == kGuessingRounds) {
        for (float& weight : table_) weight *= gain;
        for (float& mean : means_) mean *= -gain;
        return {std::move(table_), std::move(means_)};
      }
      guess(gain);
      count_guesses();
    }
  }

 private:
  bool is_multi_label() const { return labels_ < classes_; }
  std::span<float> of_word(std::size_t word) { return {&table_[word * classes_], classes_}; }
  std::span<float> of_text(std::size_t text) { return {&guesses_[text * classes_], classes_}; }

  static void add(std::span<const float> from, std::span<float> to) {
    for (std::size_t c = 0; c < from.size(); ++c) to[c] += from[c];
  }

  /// The sum for all rows, which with several labels a row is the last class.
  template <class Numbers>
  auto total(const Numbers& by_class) const {
    return is_multi_label() ? by_class.back()
                            : std::reduce(by_class.begin() + 1, by_class.end(), by_class[0]);
  }

  /// Turns each count into its word's rarity times the log of how much more the class has the word
  /// than all rows do.
  void weigh_counts() {
    std::vector<float> sizes(classes_, 1);
    for (std::size_t word = 0; word < bags_.rarities.size(); ++word) add(of_word(word), sizes);
    const float all = total(sizes);
    for (float& size : sizes) size = all / size;
    const float smoothing =
        kSmoothingOfGuesses * static_cast<float>(is_multi_label() ? 2 : classes_);
    for (std::size_t word = 0; word < bags_.rarities.size(); ++word) {
      const std::span<float> own = of_word(word);
      const float per_usual = 1 / (total(own) + smoothing);
      for (std::size_t c = 0; c < classes_; ++c) {
        own[c] = bags_.rarities[word] * std::log((own[c] * sizes[c] + smoothing) * per_usual);
      }
    }
  }

  void score_texts() {
    std::ranges::fill(guesses_, 0);
    means_.assign(classes_, 0);
    for (std::size_t text = 0; text < bags_.size(); ++text) {
      const std::span<float> scores = of_text(text);
      for (const std::uint32_t word : bags_[text]) add(of_word(word), scores);
      for (float& score : scores) score *= bags_.scales[text];
      add(scores, means_);
    }
    for (float& mean : means_) mean /= static_cast<float>(bags_.size());
  }

  /// Centres the scores of each class, and then those of each text. Returns what would bring them
  /// to the wanted spread.
  float standardise_scores() {
    double squares = 0;
    for (std::size_t text = 0; text < bags_.size(); ++text) {
      const std::span<float> scores = of_text(text);
      for (std::size_t c = 0; c < classes_; ++c) scores[c] -= means_[c];
      const float centre = total(scores) / static_cast<float>(is_multi_label() ? 1 : classes_);
      for (float& score : scores) score -= centre;
      squares += std::transform_reduce(scores.begin(), scores.end(), scores.begin(), 0.0F);
    }
    const double spread = std::sqrt(squares / static_cast<double>(bags_.size() * labels_));
    return spread > 1e-4 ? static_cast<float>(kSpreadOfScores / spread) : 0;
  }

  /// Turns the scores into probabilities, with each class's odds scaled until it has its share.
  void guess(float gain) {
    constexpr float kMostLogOdds = 20;
    for (float& score : guesses_) {
      score = std::exp(std::clamp(gain * score, -kMostLogOdds, kMostLogOdds));
    }
    std::vector<float> shares(classes_);
    for (std::size_t c = 0; c < classes_; ++c) {
      shares[c] = static_cast<float>(labelled_.classes[c] / (total(labelled_.classes) + kTiny));
      shares[c] += kTiny;
    }
    std::vector<float> factors = shares;
    std::vector<float> own(classes_);
    for (int round = 0; round < kBalancingRounds; ++round) {
      std::vector<float> sums(classes_, kTiny);
      for (std::size_t text = 0; text < bags_.size(); ++text) {
        to_probabilities(of_text(text), factors, own);
        add(own, sums);
      }
      for (std::size_t c = 0; c < classes_; ++c) {
        factors[c] *= shares[c] * static_cast<float>(bags_.size()) / sums[c];
      }
    }
    for (std::size_t text = 0; text < bags_.size(); ++text) {
      to_probabilities(of_text(text), factors, of_text(text));
    }
  }

  void to_probabilities(std::span<const float> odds, std::span<const float> factors,
                        std::span<float> out) const {
    for (std::size_t c = 0; c < classes_; ++c) out[c] = odds[c] * factors[c];
    if (is_multi_label()) {
      for (float& own : out) own /= 1 + own;
      out.back() = 1;
      return;
    }
    const float per_sum = 1 / total(out);
    for (float& own : out) own *= per_sum;
  }

  void count_guesses() {
    table_ = labelled_.words;
    for (std::size_t text = 0; text < bags_.size(); ++text) {
      for (const std::uint32_t word : bags_[text]) add(of_text(text), of_word(word));
    }
  }

  const WordBags& bags_;
  const LabelledCounts& labelled_;
  std::size_t classes_;
  std::size_t labels_;
  /// For each class of each word, its count and then its weight.
  std::vector<float> table_;
  /// For each class of each text, its score, then its odds and then its probability.
  std::vector<float> guesses_;
  std::vector<float> means_;
};

}  // namespace

WordBags::WordBags(const KeptRows& texts, std::size_t count) {
  std::vector<std::uint32_t> last_text(texts.words.size(), UINT32_MAX);
  std::vector<std::uint32_t> texts_of_word(texts.words.size());
  Buffer<std::uint32_t> all;
  std::vector<std::size_t> ends;
  for (std::uint32_t text = 0; text < count; ++text) {
    const std::size_t begin = all.size();
    for (const std::uint32_t word : texts.list.tokens_of(text)) {
      if (std::exchange(last_text[word], text) == text) continue;
      all.push_back(word);
      ++texts_of_word[word];
    }
    ends.push_back(all.size());
    scales.push_back(static_cast<float>(length_scale(all.size() - begin)));
  }

  std::vector<std::uint32_t> repeated;
  std::vector<std::uint32_t> places(texts.words.size());
  for (std::uint32_t word = 0; word < places.size(); ++word) {
    if (texts_of_word[word] < 2) continue;
    places[word] = repeated.size();
    repeated.push_back(word);
    rarities.push_back(static_cast<float>(std::log((count + 1.0) / (texts_of_word[word] + 1))));
  }
  vocabulary = words_at(texts.words, repeated);
  for (std::size_t at = 0; const std::size_t end : ends) {
    for (; at < end; ++at) {
      if (texts_of_word[all[at]] >= 2) words.push_back(places[all[at]]);
    }
    starts.push_back(words.size());
  }
}

WordWeights self_train(const WordBags& bags, const LabelledCounts& labelled, bool multi_label) {
  return SelfTrainer(bags, labelled, multi_label).train();
}

}  // namespace bayesift
