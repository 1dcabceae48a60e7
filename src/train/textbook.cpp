#include "train/textbook.hpp"

#include <cmath>

#include "base/parallel.hpp"
#include "model/column_model.hpp"
#include "model/priors.hpp"

// A feature's weight for a class is a base, which is the weight of a count of 0, plus a difference.

namespace bayesift {
namespace {

constexpr std::size_t kWeighedPerShard = 8192;

struct Totals {
  double alpha;
  double vocabulary = 0;
  /// These two are by class.
  std::vector<double> counts = {};
  std::vector<double> rows = {};
  double all_counts = 0;

  /// The weight of a count of 0 in `denominator`, which smoothing adds to `values` times.
  double log_unseen(double denominator, double values) const {
    return std::log(alpha / (denominator + alpha * std::max(values, 1.0)));
  }
  double gain(double count) const { return std::log1p(count / alpha); }
  /// What the log-likelihood in the other classes loses as `count` of `total` is not theirs.
  double loss_elsewhere(double count, double total) const {
    return std::log((total + alpha) / (std::max(total - count, 0.0) + alpha));
  }
};

Totals add_up(const Families& families, const ClassTallies& classes, const Options& options) {
  Totals totals{smoothing_of(options)};
  totals.counts.resize(classes.size());
  for (const Family& family : families.all) {
    totals.vocabulary += static_cast<double>(family.vocabulary);
    for (std::size_t c = 0; c < totals.counts.size(); ++c)
      totals.counts[c] += family.class_totals[c];
  }
  for (const auto& [key, tally] : classes) totals.rows.push_back(tally.weight);
  totals.all_counts = sum_of_classes(totals.counts, options.multi_label);
  return totals;
}

/// Applies `base(class)` and `difference(class, count, total)`.
template <class Base, class Difference>
std::vector<FamilyWeights> weigh(Families families, const Execution& execution, Base base,
                                 Difference difference) {
  const std::size_t classes = families.all[0].class_totals.size();
  std::vector<PackedWeights> packed;
  for (const Family& family : families.all) {
    const SparseVectors& counts = family.counts;
    UnpackedWeights weights(counts, classes);
    for (std::size_t c = 0; c < classes; ++c) weights.bases[kPlain][c] = base(c);
    weights.cells.resize(counts.cells.size());
    const std::vector<Shard> shards = cut_shards(counts.size(), kWeighedPerShard);
    parallel_for(execution, "weighing", shards.size(), [&](std::size_t task, unsigned) {
      Cell* weight = weights.cells.data() + counts.heads[shards[task].begin].first_cell;
      for (std::size_t vector = shards[task].begin; vector < shards[task].end; ++vector) {
        for (const auto [c, count] : counts[vector]) {
          *weight++ = {c, static_cast<float>(difference(c, count, counts.heads[vector].total))};
        }
      }
    });
    packed.push_back(pack_weights(weights, execution));
  }
  return attach_indexes(std::move(families), std::move(packed), execution);
}

Weights multinomial(Families families, const Totals& totals, const Options& options,
                    Scoring scoring, const Execution& execution) {
  const bool smooth = options.unknown == Unknown::smooth;
  const auto& denominators = options.denominator == Denominator::rows ? totals.rows : totals.counts;
  const auto base = [&](std::size_t c) {
    return totals.log_unseen(denominators[c], totals.vocabulary + smooth);
  };
  for (std::size_t c = 0; smooth && c < denominators.size(); ++c) {
    scoring.unknown.push_back(base(c));
  }
  const auto difference = [&](std::size_t, double count, double) { return totals.gain(count); };
  return {std::move(scoring), weigh(std::move(families), execution, base, difference)};
}

/// Each label against the rows without it. What all labels share falls to the class of all rows.
auto one_against_the_rest(Families families, const Totals& totals, const Execution& execution) {
  const std::size_t all = totals.counts.size() - 1;
  return weigh(
      std::move(families), execution,
      [&](std::size_t c) {
        if (c == all) return 0.0;
        return totals.log_unseen(totals.counts[c], totals.vocabulary) -
               totals.log_unseen(totals.all_counts - totals.counts[c], totals.vocabulary);
      },
      [&](std::size_t c, double count, double total) {
        return totals.gain(count) + (c == all ? 0 : totals.loss_elsewhere(count, total));
      });
}

Weights complement(Families families, const Totals& totals, const Options& options, Scoring scoring,
                   const Execution& execution) {
  // The method has no priors of its own.
  if (options.priors == "data") std::ranges::fill(scoring.bias, 0);
  const auto base = [&](std::size_t c) {
    return -totals.log_unseen(totals.all_counts - totals.counts[c], totals.vocabulary);
  };
  const auto difference = [&](std::size_t, double count, double total) {
    return totals.loss_elsewhere(count, total);
  };
  return {std::move(scoring), weigh(std::move(families), execution, base, difference)};
}

/// The bias holds the likelihood of a text with no feature; a weight is the odds of one's presence.
Weights bernoulli(Families families, const Totals& totals, const Options&, Scoring scoring,
                  const Execution& execution) {
  std::vector<double>& bias = scoring.bias;
  for (std::size_t c = 0; c < bias.size(); ++c) {
    bias[c] += totals.vocabulary * std::log1p(-totals.alpha / (totals.rows[c] + 2 * totals.alpha));
  }
  for (const Family& family : families.all) {
    for (std::size_t vector = 0; vector < family.counts.size(); ++vector) {
      for (const auto [c, count] : family.counts[vector]) {
        bias[c] -= family.multiplicity[vector] * totals.loss_elsewhere(count, totals.rows[c]);
      }
    }
  }
  const auto base = [&](std::size_t c) { return totals.log_unseen(totals.rows[c], 1); };
  const auto difference = [&](std::size_t c, double count, double) {
    return totals.gain(count) + totals.loss_elsewhere(count, totals.rows[c]);
  };
  return {std::move(scoring), weigh(std::move(families), execution, base, difference)};
}

}  // namespace

Weights weigh_by_textbook(Families families, const ClassTallies& classes, const Options& options,
                          const Schema& schema, const Execution& execution) {
  const Scoring plain{log_priors(classes, options),
                      {},
                      std::vector<double>(schema.numeric.size() + schema.category.size(), 1)};
  const Totals totals = add_up(families, classes, options);
  if (options.multi_label) {
    return {plain, one_against_the_rest(std::move(families), totals, execution)};
  }
  const auto method = options.kind == Kind::complement  ? complement
                      : options.kind == Kind::bernoulli ? bernoulli
                                                        : multinomial;
  return method(std::move(families), totals, options, plain, execution);
}

}  // namespace bayesift
