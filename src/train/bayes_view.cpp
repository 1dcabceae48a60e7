#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/parallel.hpp"
#include "model/scorer.hpp"
#include "train/bayes_terms.hpp"
#include "train/view.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kVectorsPerShard = 8192;

/// Scores a row as a model trained without it would, by taking it out of every count and total.
class LeaveOneOut {
 public:
  LeaveOneOut(const TrainingSet& set, const Families& families)
      : families_(families),
        context_(set),
        gram_times_(families.all.back().counts.size(), 0),
        block_(set.classes()),
        differences_(set.classes()),
        lost_counts_(set.classes()),
        all_classes_(set.classes()),
        moments_(families.all.size()) {
    std::iota(all_classes_.begin(), all_classes_.end(), 0);
    for (const Family& family : families.all) {
      all_totals_.push_back(sum_of_classes(family.class_totals, set.options.multi_label));
    }
  }

  void operator()(const HeldOutRow& row, ScoreTable scores) {
    if (!row.shortlist.empty() && moments_[0].empty()) find_moments();
    block_.shortlist = row.shortlist;
    context_.leave_out(row.removal);
    const auto weight = static_cast<float>(row.removal.weight);
    const double scale = length_scale(row.matches[0]);
    for (std::size_t family = 0; family < row.matches.size(); ++family) {
      const std::span<const std::uint32_t> vectors = row.matches[family].values;
      uses_.resize(vectors.size());
      for (std::size_t i = 0; i < vectors.size(); ++i) uses_[i] = {vectors[i], 1, weight};
      score_family(family, scale, scores);
    }
    list_grams(row, weight);
    score_family(families_.all.size() - 1, scale, scores);
  }

 private:
  void find_moments() {
    context_.leave_out({});
    for (std::size_t family = 0; family < moments_.size(); ++family) {
      const SparseVectors& counts = families_.all[family].counts;
      for (std::size_t vector = 0; vector < counts.size(); ++vector) {
        CountMoments& own = moments_[family].emplace_back();
        for (const auto [c, count] : counts[vector]) {
          own.squares += double{count} * count;
          own.by_shares += double{count} * context_.shares[c];
        }
      }
    }
  }

  void list_grams(const HeldOutRow& row, float weight) {
    const std::span<const std::uint32_t> words = row.matches[0].values;
    std::size_t size = 0;
    for (const std::uint32_t word : words) __builtin_prefetch(&families_.gram_starts[word]);
    for (const std::uint32_t word : words) {
      __builtin_prefetch(families_.grams_of(word).data());
      size += families_.grams_of(word).size();
    }
    uses_.resize(size + 1);
    size = 0;
    for (const std::uint32_t word : words) {
      for (const std::uint32_t gram : families_.grams_of(word)) {
        uses_[size].feature = gram;
        size += gram_times_[gram]++ == 0;
      }
    }
    uses_.resize(size);
    for (FeatureUse& use : uses_) use.removed = weight * gram_times_[use.feature];

    // The grams of unknown words are scored too, but added nothing to the counts.
    for (const std::uint32_t gram : row.grams_of_unknown_words) {
      if (gram_times_[gram]++ == 0) uses_.push_back({gram, 0, 0});
    }
    for (FeatureUse& use : uses_) {
      use.times = static_cast<float>(std::exchange(gram_times_[use.feature], 0));
    }
  }

  /// Scores the features in `uses_`.
  void score_family(std::size_t index, double scale, ScoreTable table) {
    const Family& family = families_.all[index];
    const std::span<const std::uint32_t> classes =
        block_.shortlist.empty() ? all_classes_ : block_.shortlist;
    for (const std::uint32_t c : classes) {
      differences_[c] = {};
      lost_counts_[c] = 0;
    }
    ScoreSums sums{differences_, lost_counts_};
    block_.moments = moments_[index];
    add_scores(family.counts, static_cast<float>(family.floor), context_, uses_, block_, sums);

    const auto loss_of = [&](std::uint32_t c) {
      return sums.lost_counts[c] + context_.is_own[c] * sums.removed;
    };
    const bool multi_label = context_.all_rows_class < all_classes_.size();
    double all_total = all_totals_[index];
    for (const std::uint32_t c : multi_label ? classes.last(1) : classes) all_total -= loss_of(c);
    const double vocabulary = static_cast<double>(family.vocabulary) - sums.lost_features;
    for (const std::uint32_t c : classes) {
      const auto bases =
          context_.bases(c, family.class_totals[c] - loss_of(c), all_total, vocabulary);
      float* const scores = table.of_class(c) + index * kScoresPerFamily;
      for (std::size_t i = 0; i < kScoresPerFamily; ++i) {
        const double features = sums.factors[kBayesScores[i].factor];
        scores[i] = static_cast<float>(scale * (differences_[c][i] + features * bases[i]));
      }
    }
  }

  const Families& families_;
  BayesContext context_;
  Buffer<FeatureUse> uses_;
  /// How often each gram occurs in the row. All are 0 between rows.
  Buffer<std::uint32_t> gram_times_;
  CountBlock block_;
  std::vector<FamilyScores> differences_;
  std::vector<double> lost_counts_;
  std::vector<std::uint32_t> all_classes_;
  /// These two are by family. The moments are worked out once a row has a shortlist.
  std::vector<double> all_totals_;
  std::vector<std::vector<CountMoments>> moments_;
};

class BayesView final : public View {
 public:
  BayesView(const TrainingSet& set, const Families& families)
      : set_(set), families_(families), context_(set) {}

  /// The default is multinomial Naive Bayes on words, for a text of the usual length.
  std::vector<Score> scores() const override {
    std::vector<Score> scores(families_.all.size() * kScoresPerFamily);
    for (std::size_t first = 0; first < scores.size(); first += kScoresPerFamily) {
      scores[first + kTextbookScore].ranks_rivals = true;
    }
    const bool multi_label = set_.options.multi_label;
    const double words = sum_of_classes(families_.all[0].class_totals, multi_label);
    const double textbook = 1 / length_scale(std::lround(words / context_.all_weight));
    scores[kTextbookScore].default_coefficient = textbook;
    if (multi_label) scores[kTextbookComplementScore].default_coefficient = textbook;
    return scores;
  }

  Scorer make_scorer() const override { return LeaveOneOut(set_, families_); }

  void add_weights(std::span<const double> coefficients, WeightSums& sums,
                   const Execution& execution) const override {
    for (std::size_t family = 0; family < families_.all.size(); ++family) {
      FamilyScores mix{};
      std::ranges::copy(coefficients.subspan(family * kScoresPerFamily, mix.size()), mix.begin());
      weigh(families_.all[family], mix, sums.families[family], execution);
    }
  }

 private:
  void weigh(const Family& family, const FamilyScores& mix, UnpackedWeights& weights,
             const Execution& execution) const {
    weights.cells.resize(family.counts.cells.size());
    weights.factors.resize(family.counts.size());
    const std::vector<Shard> shards = cut_shards(family.counts.size(), kVectorsPerShard);
    parallel_for(execution, "weighing", shards.size(), [&](std::size_t task, unsigned) {
      mix_scores(family.counts, shards[task], context_, mix, weights);
    });

    const std::vector<double>& totals = family.class_totals;
    const double all_total = sum_of_classes(totals, set_.options.multi_label);
    for (std::uint32_t c = 0; c < totals.size(); ++c) {
      const auto terms = context_.bases(c, totals[c], all_total, family.vocabulary);
      for (std::size_t i = 0; i < kScoresPerFamily; ++i) {
        weights.bases[kBayesScores[i].factor][c] += mix[i] * terms[i];
      }
    }
  }

  const TrainingSet& set_;
  const Families& families_;
  const BayesContext context_;
};

}  // namespace

std::unique_ptr<View> make_bayes_view(const TrainingSet& set, const Families& families) {
  return std::make_unique<BayesView>(set, families);
}

}  // namespace bayesift
