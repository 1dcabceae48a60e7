#include <algorithm>
#include <array>
#include <utility>

#include "base/parallel.hpp"
#include "count/key_numbers.hpp"
#include "model/scorer.hpp"
#include "train/folds.hpp"
#include "train/latent_topics.hpp"
#include "train/self_training.hpp"
#include "train/view.hpp"

namespace bayesift {
namespace {

/// What guessing may cost, in tokens times classes. A text costs this many tokens more.
constexpr std::size_t kGuessingBudget = 100'000'000;
constexpr std::size_t kGuessingWorkOfText = 16;

std::size_t texts_within_budget(const KeptRows& texts, std::size_t classes) {
  std::size_t count = 0;
  for (std::size_t work = 0; count < texts.list.size() && work < kGuessingBudget; ++count) {
    work += (texts.list.tokens_of(count).size() + kGuessingWorkOfText) * classes;
  }
  return count;
}

enum UnlabelledScore : std::size_t { kByGuesses, kByTopics, kUnlabelledScores };

/// Labels cannot be taken out of either score, so both are trained again without each fold's.
class UnlabelledView final : public View {
 public:
  UnlabelledView(const TrainingSet& set, const Families& families, const KeptRows& texts,
                 const Execution& execution)
      : set_(set),
        classes_(set.classes()),
        bags_(texts, texts_within_budget(texts, classes_)),
        vectors_(families.vectors_of(bags_.vocabulary.keys())),
        place_of_vector_(families.all[0].counts.size(), KeyNumbers::kAbsent),
        held_out_scores_(set.groups.starts[set.held_out] * classes_ * kUnlabelledScores) {
    KeyNumbers places(vectors_.size());
    for (const Key key : bags_.vocabulary.keys()) places.number(key);
    for (const Key key : set.kept->words.keys()) place_of_kept_word_.push_back(places.find(key));

    LabelledCounts all{std::vector<float>(vectors_.size() * classes_), set.class_weights};
    for (double& weight : all.classes) weight /= set.row_weight;
    for (std::uint32_t word = 0; word < vectors_.size(); ++word) {
      if (vectors_[word] == Families::kNoVector) continue;
      place_of_vector_[vectors_[word]] = word;
      for (const auto [c, count] : families.all[0].counts[vectors_[word]]) {
        all.words[word * classes_ + c] = static_cast<float>(count / set.row_weight);
      }
    }
    const std::vector<Shard> folds = list_folds(set.groups, set.groups.size(), set.held_out);
    const LatentTopics topics(bags_);
    std::vector<TopicRow> rows;
    for_each_row({0, folds.back().end}, [&](std::size_t index, auto words, double scale) {
      const CountedRow& row = set.groups.rows[index];
      rows.push_back(
          {topics.place_of(words, scale), set.classes_of(row), row.weight / set.row_weight});
    });
    const auto train = [&](std::size_t task, unsigned) {
      const Shard fold = folds[task];
      ByScore weights = {self_train(bags_, without(fold, all), set.options.multi_label),
                         topics.regress(rows, fold, classes_)};
      score(fold, weights);
      if (task == 0) weights_ = std::move(weights);
    };
    parallel_for(execution, "learning from unlabelled rows", folds.size(), train);
  }

  std::vector<Score> scores() const override {
    return std::vector<Score>(kUnlabelledScores, {.leeway = kLeewayAlone});
  }

  Scorer make_scorer() const override {
    return stored_scorer(held_out_scores_, classes_, kUnlabelledScores);
  }

  void add_weights(std::span<const double> coefficients, WeightSums& sums,
                   const Execution&) const override {
    if (std::ranges::max(coefficients) == 0) return;
    for (std::size_t score = 0; score < kUnlabelledScores; ++score) {
      for (std::size_t c = 0; c < classes_; ++c) {
        sums.intercepts[c] += coefficients[score] * weights_[score].intercepts[c];
      }
    }
    const auto weight_of = [this, of_guesses = coefficients[kByGuesses],
                            of_topics = coefficients[kByTopics]](std::size_t word, std::size_t c) {
      return of_guesses * weights_[kByGuesses].words[word * classes_ + c] +
             of_topics * weights_[kByTopics].words[word * classes_ + c];
    };
    sums.families[0].extras.emplace_back([=, this](std::size_t vector, double* by_class) {
      const std::size_t word = place_of_vector_[vector];
      if (word == KeyNumbers::kAbsent) return;
      for (std::size_t c = 0; c < classes_; ++c) by_class[c] += weight_of(word, c);
    });
    std::vector<ClassCount> own(classes_);
    for (std::size_t word = 0; word < vectors_.size(); ++word) {
      if (vectors_[word] != Families::kNoVector) continue;
      for (std::uint32_t c = 0; c < classes_; ++c) own[c] = {c, weight_of(word, c)};
      sums.side.add(bags_.vocabulary.keys()[word], own);
    }
  }

 private:
  using ByScore = std::array<WordWeights, kUnlabelledScores>;

  /// Calls `visit(index, words, scale)` for each of some grouped rows, with the places of its
  /// distinct words in the bags' vocabulary.
  template <class Visit>
  void for_each_row(Shard rows, Visit visit) const {
    std::vector<std::size_t> last_row(place_of_kept_word_.size(), SIZE_MAX);
    std::vector<std::uint32_t> words;
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      words.clear();
      std::size_t distinct = 0;
      for (const std::uint32_t token : set_.tokens_of(set_.groups.rows[row])) {
        if (std::exchange(last_row[token], row) == row) continue;
        ++distinct;
        const std::uint32_t place = place_of_kept_word_[token];
        if (place != KeyNumbers::kAbsent) words.push_back(place);
      }
      visit(row, std::span(words), length_scale(distinct));
    }
  }

  LabelledCounts without(Shard fold, LabelledCounts counts) const {
    for_each_row(fold, [&](std::size_t index, std::span<const std::uint32_t> words, double) {
      const CountedRow& row = set_.groups.rows[index];
      const double weight = row.weight / set_.row_weight;
      for (const std::uint32_t c : set_.classes_of(row)) {
        counts.classes[c] = std::max(counts.classes[c] - weight, 0.0);
        for (const std::size_t word : words) {
          float& count = counts.words[word * classes_ + c];
          count = std::max(count - static_cast<float>(weight), 0.0F);
        }
      }
    });
    return counts;
  }

  void score(Shard fold, const ByScore& by_score) {
    for_each_row(fold, [&](std::size_t row, std::span<const std::uint32_t> words, double scale) {
      float* out = &held_out_scores_[row * classes_ * kUnlabelledScores];
      for (std::size_t c = 0; c < classes_; ++c) {
        for (const WordWeights& weights : by_score) {
          double sum = 0;
          for (const std::size_t word : words) sum += weights.words[word * classes_ + c];
          *out++ = static_cast<float>(weights.intercepts[c] + scale * sum);
        }
      }
    });
  }

  const TrainingSet& set_;
  const std::size_t classes_;
  const WordBags bags_;
  /// The count vector of each word of the bags, if labelled rows have it too.
  const Buffer<std::uint32_t> vectors_;
  /// The places in the bags' vocabulary, or kAbsent.
  std::vector<std::uint32_t> place_of_vector_;
  std::vector<std::uint32_t> place_of_kept_word_;
  ByScore weights_;
  std::vector<float> held_out_scores_;
};

}  // namespace

std::unique_ptr<View> make_unlabelled_view(const TrainingSet& set, const Families& families,
                                           const KeptRows& texts, const Execution& execution) {
  return std::make_unique<UnlabelledView>(set, families, texts, execution);
}

}  // namespace bayesift
