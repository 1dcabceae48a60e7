#pragma once

#include <memory>
#include <span>
#include <vector>

#include "count/learned_rows.hpp"
#include "train/feature_filter.hpp"
#include "train/row_groups.hpp"

namespace bayesift {

/// What a model that tunes itself is made from: the counts of all its rows, and the kept rows.
struct TrainingSet {
  const Options& options;
  const Schema& schema;
  std::shared_ptr<const KeptRows> kept;
  RowGroups groups;
  /// The table has the rows as `groups` weighs them. The tallies have every copy at its full
  /// weight.
  Counts counts;
  /// The classes of each label cell of the kept rows, ascending.
  std::vector<std::vector<std::uint32_t>> classes_of_label = {};
  /// The weight of each class in the table.
  std::vector<double> class_weights = {};
  /// The same without the corrections, which are no random sample. The priors come from these.
  ClassTallies prior_classes = {};
  /// The mean weight in the table of a row that is independent of the others.
  double row_weight = 1;
  /// How many of the groups, from the first, are held out to fit the mix.
  std::size_t held_out = 0;
  /// Unless this is set, a row that cannot have been counted is scored as it is.
  bool rows_are_counted = true;

  std::size_t classes() const { return counts.classes.size(); }
  Extent extent(bool has_phrase_svm) const {
    return {row_weight, kept->list.tokens.size(), has_phrase_svm};
  }
  const StoredRow& stored(const CountedRow& row) const { return kept->list[row.row]; }
  std::span<const std::uint32_t> tokens_of(const CountedRow& row) const {
    return kept->list.tokens_of(row.row);
  }
  std::span<const std::uint32_t> classes_of(const CountedRow& row) const {
    return classes_of_label[row.label];
  }

  /// The keys of the tokens of `row`, in `room`.
  std::span<const Key> keys_of(const CountedRow& row, Buffer<Key>& room) const;
};

/// Groups and counts the rows. The options and the schema must outlive the result. Throws DataError
/// if there is no row with any weight.
TrainingSet make_training_set(const LearnedRows& learned, const Options& options,
                              const Schema& schema, const Execution& execution);

/// The counts of `set`, with other `rows` to hold out, which need not be among those counted.
TrainingSet with_other_rows(const TrainingSet& set, std::shared_ptr<const KeptRows> rows,
                            const Execution& execution);

/// Throws DataError unless some row of `classes` has any weight.
void require_rows(const ClassTallies& classes);

}  // namespace bayesift
