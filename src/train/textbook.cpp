#include "train/textbook.hpp"

#include <cmath>

#include "base/parallel.hpp"
#include "model/column_model.hpp"
#include "model/priors.hpp"

// A feature's weight for a class is a base, which is the weight of a count of 0, plus a difference.

namespace bayesift {
namespace {

constexpr std::size_t kFeaturesPerShard = 8192;

struct Totals {
  double alpha;
  double vocabulary = 0;
  /// By class.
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

Totals add_up(const Families& families, const Description& description) {
  Totals totals{smoothing_of(description.options)};
  totals.counts.resize(description.classes.size());
  for (const Family& family : families.all) {
    totals.vocabulary += static_cast<double>(family.vocabulary);
    for (std::size_t c = 0; c < totals.counts.size(); ++c)
      totals.counts[c] += family.class_totals[c];
  }
  for (const auto& [key, tally] : description.classes) totals.rows.push_back(tally.weight);
  totals.all_counts = sum_of_classes(totals.counts, description.options.multi_label);
  return totals;
}

/// Applies `base(class)` and `difference(class, count, total)`.
template <class Base, class Difference>
std::vector<FamilyWeights> weigh(Families families, const Execution& execution, Base base,
                                 Difference difference) {
  const std::size_t classes = families.all[0].class_totals.size();
  Bases bases = zero_bases(classes);
  for (std::size_t c = 0; c < classes; ++c) bases[kPlain][c] = base(c);
  std::vector<PackedWeights> packed;
  for (Family& family : families.all) {
    const std::vector<Shard> shards = cut_shards(family.rows.size(), kFeaturesPerShard);
    parallel_for(execution, "weighing", shards.size(), [&](std::size_t task, unsigned) {
      for (std::size_t feature = shards[task].begin; feature < shards[task].end; ++feature) {
        const float total = family.rows.heads[feature].total;
        for (auto& [c, value] : family.rows[feature]) value = difference(c, value, total);
      }
    });
    packed.push_back(pack_weights(family.rows, bases, {}, execution));
  }
  return attach_indexes(std::move(families), std::move(packed), execution);
}

auto multinomial(Families families, const Totals& totals, Description& description,
                 const Execution& execution) {
  const Options& options = description.options;
  const bool smooth = options.unknown == Unknown::smooth;
  const auto& denominators = options.denominator == Denominator::rows ? totals.rows : totals.counts;
  const auto base = [&](std::size_t c) {
    return totals.log_unseen(denominators[c], totals.vocabulary + smooth);
  };
  for (std::size_t c = 0; smooth && c < denominators.size(); ++c) {
    description.scoring.unknown.push_back(base(c));
  }
  return weigh(std::move(families), execution, base,
               [&](std::size_t, double count, double) { return totals.gain(count); });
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

auto complement(Families families, const Totals& totals, Description& description,
                const Execution& execution) {
  // The method has no priors of its own.
  if (description.options.priors == "data") std::ranges::fill(description.scoring.bias, 0);
  return weigh(
      std::move(families), execution,
      [&](std::size_t c) {
        return -totals.log_unseen(totals.all_counts - totals.counts[c], totals.vocabulary);
      },
      [&](std::size_t, double count, double total) { return totals.loss_elsewhere(count, total); });
}

/// The bias holds the likelihood of a text with no feature; a weight is the odds of one's presence.
auto bernoulli(Families families, const Totals& totals, Description& description,
               const Execution& execution) {
  std::vector<double>& bias = description.scoring.bias;
  for (std::size_t c = 0; c < bias.size(); ++c) {
    bias[c] += totals.vocabulary * std::log1p(-totals.alpha / (totals.rows[c] + 2 * totals.alpha));
  }
  for (const Family& family : families.all) {
    for (std::size_t row = 0; row < family.rows.size(); ++row) {
      for (const auto [c, count] : family.rows[row]) {
        bias[c] -= family.sharers[row] * totals.loss_elsewhere(count, totals.rows[c]);
      }
    }
  }
  return weigh(
      std::move(families), execution,
      [&](std::size_t c) { return totals.log_unseen(totals.rows[c], 1); },
      [&](std::size_t c, double count, double) {
        return totals.gain(count) + totals.loss_elsewhere(count, totals.rows[c]);
      });
}

}  // namespace

std::vector<FamilyWeights> weigh_by_textbook(Families families, Description& description,
                                             const Execution& execution) {
  const Options& options = description.options;
  const Schema& schema = description.schema;
  description.scoring.bias = log_priors(description.classes, options);
  description.scoring.column_weights.assign(schema.numeric.size() + schema.category.size(), 1);
  const Totals totals = add_up(families, description);
  if (options.multi_label) return one_against_the_rest(std::move(families), totals, execution);
  const auto method = options.kind == Kind::complement  ? complement
                      : options.kind == Kind::bernoulli ? bernoulli
                                                        : multinomial;
  return method(std::move(families), totals, description, execution);
}

}  // namespace bayesift
