#include <algorithm>
#include <bit>
#include <cmath>

#include "base/parallel.hpp"
#include "base/radix_sort.hpp"
#include "count/class_sums.hpp"
#include "model/scorer.hpp"
#include "text/negation.hpp"
#include "train/view.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kTokensPerNegationTask = 1 << 16;
constexpr double kShortOfRounding = 1 - 1e-6;

/// The weight, in rows, of the belief that a word is spread over the classes as all words are.
constexpr double kRowsOfSmoothing = 2;
/// A word of this many rows is turned around half as far as a common one.
constexpr double kRowsOfHalfTrust = 5;
/// Few words are negated, so their scores would be too small to get a fair say in the mix.
constexpr double kNegationGain = 20;

enum NegationScore : std::size_t { kAgainstUsualClasses, kByOwnCounts, kNegationScores };

/// Lists the negated words of rows. One for each thread.
class alignas(64) NegatedWords {
 public:
  explicit NegatedWords(const Families& families) : families_(families) {}

  /// The count vectors of the distinct negated words of `tokens`, valid until the next call.
  std::span<const std::uint32_t> of(std::span<const Key> tokens) {
    find_negated(tokens, negated_);
    if (negated_.empty()) return {};
    Key* const keys = at_least(keys_, negated_.size());
    for (std::size_t i = 0; i < negated_.size(); ++i) keys[i] = tokens[negated_[i].position];
    return matcher_.match(families_.all[0].index.index(), {keys, negated_.size()}, true).values;
  }

 private:
  const Families& families_;
  std::vector<Negated> negated_;
  Buffer<Key> keys_;
  Matcher matcher_;
};

/// For each word's count vector, the counts of the kept rows in which that word is negated.
SparseVectors count_negated(const TrainingSet& set, const Families& families,
                            const Execution& execution) {
  const std::span<const CountedRow> rows = set.groups.rows;
  const std::vector<Shard> shards =
      cut_shards(rows.size(), kTokensPerNegationTask,
                 [&](std::size_t row) { return set.tokens_of(rows[row]).size(); });
  std::vector<Buffer<std::uint64_t>> parts(shards.size());
  std::vector listers(worker_count(execution), NegatedWords(families));
  parallel_for(execution, "weighing", shards.size(), [&](std::size_t task, unsigned worker) {
    Buffer<std::uint64_t> part;
    Buffer<Key> room;
    for (std::size_t row = shards[task].begin; row < shards[task].end; ++row) {
      for (const std::uint64_t word : listers[worker].of(set.keys_of(rows[row], room)))
        part.push_back(word << 32 | row);
    }
    parts[task] = std::move(part);
  });
  Buffer<std::uint64_t> all;
  for (const Buffer<std::uint64_t>& part : parts) all.insert(all.end(), part.begin(), part.end());
  const std::size_t words = families.all[0].counts.size();
  Buffer<std::uint64_t> spare;
  const std::span uses = sort_by_bits(std::span(all), 32, 33 + std::bit_width(words), spare);

  SparseVectors counts;
  ClassSums sums(set.classes());
  auto use = uses.begin();
  for (std::size_t word = 0; word < words; ++word) {
    double total = 0;
    for (; use != uses.end() && *use >> 32 == word; ++use) {
      const CountedRow& row = rows[static_cast<std::uint32_t>(*use)];
      for (const std::uint32_t c : set.classes_of(row)) sums.add(c, row.weight);
      total += row.weight;
    }
    for (const auto [c, count] : total > 0 ? sums.take() : std::span<ClassCount>()) {
      counts.cells.push_back({c, static_cast<float>(count)});
    }
    counts.end_vector(static_cast<float>(total));
  }
  return counts;
}

class NegationView final : public View {
 public:
  NegationView(const TrainingSet& set, const Families& families, const Execution& execution)
      : set_(set), families_(families), negated_(count_negated(set, families, execution)) {}

  std::vector<Score> scores() const override { return std::vector<Score>(kNegationScores); }

  Scorer make_scorer() const override {
    return [this, words = NegatedWords(families_), shares = std::vector<double>()](
               const HeldOutRow& row, ScoreTable scores) mutable {
      for (std::size_t c = 0; c < set_.classes(); ++c)
        std::fill_n(scores.of_class(c), kNegationScores, 0);
      const std::span<const std::uint32_t> negated = words.of(row.tokens);
      if (negated.empty()) return;
      find_shares(row.removal, row.matches[0].values.size(), shares);
      const double scale = negation_scale(length_scale(row.matches[0]));
      for (const std::uint32_t word : negated) {
        for_each_term(word, row.removal, shares,
                      [&](std::size_t score, std::uint32_t c, double term) {
                        scores.of_class(c)[score] += static_cast<float>(scale * term);
                      });
      }
    };
  }

  void add_weights(std::span<const double> coefficients, WeightSums& sums,
                   const Execution&) const override {
    if (std::ranges::max(coefficients) == 0) return;
    std::vector<double> shares;
    find_shares({}, 0, shares);
    ClassSums weights(set_.classes());
    for (std::uint32_t word = 0; word < negated_.size(); ++word) {
      for_each_term(word, {}, shares, [&](std::size_t score, std::uint32_t c, double term) {
        weights.add(c, coefficients[score] * term);
      });
      const std::span<const ClassCount> own = weights.take();
      if (!own.empty()) sums.side.add(negated_key(families_.word_keys[word]), own);
    }
  }

 private:
  /// Each class's share of the counts of words, without a row that has so many `words`.
  void find_shares(const Removal& removal, std::size_t words, std::vector<double>& shares) const {
    shares = families_.all[0].class_totals;
    for (const auto [c, weight] : removal.classes) shares[c] -= weight * static_cast<double>(words);
    for (double& share : shares) share = std::max(share, 0.0) + set_.row_weight;
    const double all = sum_of_classes(shares, set_.options.multi_label);
    for (double& share : shares) share /= all;
  }

  /// Calls `visit(score, class, term)` for what negating `word` adds to the scores.
  template <class Visit>
  void for_each_term(std::uint32_t word, const Removal& removal, std::span<const double> shares,
                     Visit visit) const {
    const auto total_of = [&](const SparseVectors& counts) {
      return std::max(counts.heads[word].total * kShortOfRounding - removal.weight, 0.0);
    };
    const auto log_ratio = [&](std::uint32_t c, double count) {
      const double smoothing = shares[c] * kRowsOfSmoothing * set_.row_weight;
      return kNegationGain * std::log1p(std::max(count, 0.0) / smoothing);
    };
    const SparseVectors& all = families_.all[0].counts;
    const double total = total_of(all);
    if (total == 0 || total < families_.all.back().floor) return;

    // The usual classes of a word are those of the rows in which it is not negated.
    const double usual = std::max(total - total_of(negated_), 0.0);
    const double trust = usual / (usual + kRowsOfHalfTrust * set_.row_weight);
    std::span<const Cell> rest = negated_[word];
    for (const auto [c, count] : all[word]) {
      const bool is_negated = !rest.empty() && rest[0].class_index == c;
      const double negated = is_negated ? rest[0].value : 0;
      rest = rest.subspan(is_negated);
      visit(kAgainstUsualClasses, c,
            -trust * log_ratio(c, count - std::max(negated, removal.weight_in(c))));
    }
    // What only one row negates stays private, even in a compact model.
    if (total_of(negated_) < repeated_floor(set_.row_weight)) return;
    for (const auto [c, count] : negated_[word]) {
      visit(kByOwnCounts, c, log_ratio(c, count - removal.weight_in(c)));
    }
  }

  const TrainingSet& set_;
  const Families& families_;
  const SparseVectors negated_;
};

}  // namespace

std::unique_ptr<View> make_negation_view(const TrainingSet& set, const Families& families,
                                         const Execution& execution) {
  return std::make_unique<NegationView>(set, families, execution);
}

}  // namespace bayesift
