#include "train/training_set.hpp"

#include <algorithm>
#include <utility>

namespace bayesift {
namespace {

/// What holding out a row costs, in tokens times classes, and what all rows together may cost.
constexpr std::size_t kTokensPerRow = 32;
constexpr std::size_t kClassesPerToken = 6;
constexpr std::size_t kTuningBudget = 10'000'000;
constexpr std::size_t kFewestHeldOut = 400;
/// Where not all rows are kept, taking copies out of the counts costs a pass over all of them. It
/// is done only if the copies are this much of the weight.
constexpr double kLeastShareOfCopies = 0.02;
/// Corrections are the rows least like their class, and hold more wrong labels than others do. At
/// their full weight they teach less, and leave the model too unsure.
constexpr double kWeightOfCorrection = 0.5;

std::size_t groups_to_hold_out(const TrainingSet& set) {
  const std::size_t budget = kTuningBudget * (set.options.kind == Kind::nbsvm ? 4 : 1);
  std::size_t count = 0;
  for (std::size_t cost = 0; count < set.groups.size() && cost < budget; ++count) {
    const std::size_t tokens = set.tokens_of(set.groups[count][0]).size();
    cost += std::min((tokens + kTokensPerRow) * (set.classes() + kClassesPerToken),
                     budget / kFewestHeldOut);
  }
  return count;
}

/// Gives every kept row its full weight again.
void restore_weights(TrainingSet& set) {
  set.groups.witnesses = 0;
  for (CountedRow& row : set.groups.rows) {
    row.weight = set.stored(row).total_weight();
    set.groups.witnesses += static_cast<double>(set.stored(row).copies);
  }
}

/// The mean weight of an independent row, of those that are kept and those that are only counted.
double weight_of_a_row(const TrainingSet& set, const LearnedRows& learned) {
  const ClassTally counted = learned.counts ? all_rows(learned.counts->classes) : ClassTally();
  double weight = counted.weight;
  double rows = static_cast<double>(counted.rows) + set.groups.witnesses;
  for (const CountedRow& row : set.groups.rows) {
    weight += row.weight;
    if (!learned.counts || set.stored(row).is_correction()) continue;
    weight -= set.stored(row).total_weight();
    rows -= static_cast<double>(set.stored(row).copies);
  }
  return weight / rows;
}

void place_labels(TrainingSet& set) {
  const std::vector<std::string_view> keys = keys_of(set.counts.classes);
  set.classes_of_label.clear();
  for (const std::string& cell : set.kept->labels) {
    set.classes_of_label.push_back(class_indices(cell, keys, set.options));
  }
}

void weigh_classes(TrainingSet& set) {
  for (const auto& [key, tally] : set.counts.classes) set.class_weights.push_back(tally.weight);
  std::vector<double> of_corrections(set.classes());
  for (const CountedRow& row : set.groups.rows) {
    for (const std::uint32_t c : set.classes_of(row)) {
      set.class_weights[c] += row.weight - set.stored(row).total_weight();
      if (set.stored(row).is_correction()) of_corrections[c] += row.weight;
    }
  }
  std::size_t c = 0;
  for (const auto& [key, tally] : set.counts.classes) {
    const double all = set.class_weights[c];
    const double ordinary = all - of_corrections[c++];
    ClassTally& own = set.prior_classes[key];
    own.rows = tally.rows;
    own.weight = ordinary > all * kRoundingShare ? ordinary : all;
  }
}

}  // namespace

std::span<const Key> TrainingSet::keys_of(const CountedRow& row, Buffer<Key>& room) const {
  const std::span<const std::uint32_t> tokens = tokens_of(row);
  const Key* const keys = kept->words.keys().data();
  Key* const out = at_least(room, tokens.size());
  for (std::size_t i = 0; i < tokens.size(); ++i) out[i] = keys[tokens[i]];
  return {out, tokens.size()};
}

TrainingSet make_training_set(const LearnedRows& learned, const Options& options,
                              const Schema& schema, const Execution& execution) {
  TrainingSet set{options, schema, learned.kept, group_rows(*learned.kept, options, execution), {}};
  if (learned.counts) {
    double copies = 0;
    for (const CountedRow& row : set.groups.rows)
      copies += set.stored(row).total_weight() - row.weight;
    if (copies < kLeastShareOfCopies * all_rows(learned.counts->classes).weight)
      restore_weights(set);
  }
  set.row_weight = weight_of_a_row(set, learned);
  for (CountedRow& row : set.groups.rows) {
    if (set.stored(row).is_correction()) row.weight *= kWeightOfCorrection;
  }
  const bool is_large = has_many_phrases(learned.kept->list.tokens.size());
  set.counts = KeptRowCounter(options, schema, execution)
                   .count(learned, set.groups.rows, is_large ? repeated_floor(set.row_weight) : 0);
  require_rows(set.counts.classes);
  place_labels(set);
  weigh_classes(set);
  set.held_out = groups_to_hold_out(set);
  return set;
}

TrainingSet with_other_rows(const TrainingSet& set, std::shared_ptr<const KeptRows> rows,
                            const Execution& execution) {
  TrainingSet other = set;
  other.kept = std::move(rows);
  other.groups = group_rows(*other.kept, set.options, execution);
  other.rows_are_counted = false;
  restore_weights(other);
  place_labels(other);
  other.held_out = groups_to_hold_out(other);
  return other;
}

void require_rows(const ClassTallies& classes) {
  if (classes.size() == classes.count(kAllRowsKey)) {
    throw DataError("there are no labelled rows to make a model of.");
  }
  if (all_rows(classes).weight == 0)
    throw DataError("every row's weight is 0. Check --weight-column.");
}

}  // namespace bayesift
