#pragma once

#include <memory>

#include "train/row_counter.hpp"

namespace bayesift {

/// Gathers the distinct texts of rows that have no label: all of them up to a budget, and past it
/// those with the lowest hashes.
class UnlabelledPool {
 public:
  /// `execution` must outlive the pool.
  UnlabelledPool(const Options& options, const Execution& execution);

  /// Only the texts of the rows matter. Several threads may call these two at once.
  void add(const Rows& rows) { take(rows, added_); }
  void forget(const Rows& rows) { take(rows, forgotten_); }

  void add(std::shared_ptr<const KeptRows> texts) { added_.add(LearnedRows{std::move(texts)}); }

  /// The texts that were added and not forgotten, once each. Throws DataError if a text to forget
  /// cannot have been added.
  std::shared_ptr<const KeptRows> texts();

 private:
  void take(const Rows& rows, RowCounter& counter) const;

  const Options options_;
  const Schema no_columns_;
  const Execution& execution_;
  RowCounter added_;
  RowCounter forgotten_;
};

}  // namespace bayesift
