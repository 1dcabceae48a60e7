#pragma once

#include "bayesift/trainer.hpp"
#include "count/learned_rows.hpp"

namespace bayesift {

/// Forgets and corrects learned rows, and notes what that did. The arguments must outlive it.
class RowEditor {
 public:
  RowEditor(const Options& options, const Schema& schema, const Execution& execution,
            Changes& changes)
      : options_(options), schema_(schema), execution_(execution), changes_(changes) {}

  /// Takes out the `forgotten` rows. One that names a correction undoes that instead. Throws
  /// DataError if a row cannot have been learned.
  LearnedRows forget(const LearnedRows& learned, const LearnedRows& forgotten);

  /// Throws DataError if one of `corrections` is blank, or a text has several and none is the
  /// newer.
  void require_unambiguous(const KeptRows& kept, const KeptRows& corrections) const;

  /// Adds the rows of `corrections` as the latest corrections of their texts.
  LearnedRows correct(const LearnedRows& learned, const KeptRows& corrections);

 private:
  Counts subtract(const Counts& counts, const Counts& removed) const;

  const Options& options_;
  const Schema& schema_;
  const Execution& execution_;
  Changes& changes_;
};

/// How many more rows `after` has than `before`, of texts that `before` already had.
std::uint64_t count_repeats(const KeptRows& before, const KeptRows& after);

}  // namespace bayesift
