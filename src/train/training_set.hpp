#pragma once

#include <vector>

#include "count/counts.hpp"
#include "train/tuning_rows.hpp"

namespace bayesift {

/// What a model that tunes itself is made from.
struct TrainingSet {
  const Options& options;
  const Schema& schema;
  Counts counts;
  /// The distinct rows at hand, in hash order.
  std::vector<TuningRow> rows;
  /// Unless this is set, a row that cannot have been counted is scored as it is.
  bool rows_are_counted = true;
  /// How many of the rows, from the first, are held out to fit the mix.
  std::size_t held_out = 0;

  std::size_t classes() const { return counts.classes.size(); }
};

}  // namespace bayesift
