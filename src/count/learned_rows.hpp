#pragma once

#include <memory>
#include <optional>
#include <span>

#include "count/counts.hpp"
#include "count/kept_rows.hpp"

namespace bayesift {

/// All that a model holds of its rows. Everything else in the model is worked out from this.
struct LearnedRows {
  /// The textbook kinds keep none.
  std::shared_ptr<const KeptRows> kept = std::make_shared<const KeptRows>();
  /// The counts of all the ordinary rows, kept or not, under the labels that they came with. They
  /// are absent if every row is kept.
  std::optional<Counts> counts = {};

  /// The number of ordinary rows, with their copies.
  std::uint64_t rows() const {
    return counts ? all_rows(counts->classes).rows : kept->ordinary_rows();
  }
};

/// A kept row, as it is to be counted.
struct CountedRow {
  std::uint32_t row;
  std::uint32_t label;
  /// What it adds, with all its copies, to the count of each of its words and phrases.
  double weight;
};

/// The rows as the corrections leave them, in order. An ordinary row takes the label of its text's
/// latest correction, and that correction counts itself only if there is no such row.
Buffer<CountedRow> corrected_rows(const KeptRows& kept);

/// Counts kept rows. The arguments must outlive it.
class KeptRowCounter {
 public:
  KeptRowCounter(const Options& options, const Schema& schema, const Execution& execution)
      : options_(options), schema_(schema), execution_(execution) {}

  /// The counts of the ordinary rows of `kept`, as they came.
  Counts count_ordinary(const KeptRows& kept) const;

  /// The counts of all of `learned`, in which each text that is kept counts as `rows` say. The
  /// class tallies have those labels, but the rows' own weights. See PhraseRules for `lone_floor`.
  Counts count(const LearnedRows& learned, std::span<const CountedRow> rows,
               double lone_floor = 0) const;

 private:
  Counts count(const KeptRows& kept, std::span<const CountedRow> rows, bool has_every_word,
               double lone_floor) const;
  Counts count_at_once(const KeptRows& kept, std::span<const CountedRow> rows, bool has_every_word,
                       double lone_floor, const MemoryAllowance& allowance) const;
  ClassTallies tally(const KeptRows& kept, std::span<const CountedRow> rows) const;

  const Options& options_;
  const Schema& schema_;
  const Execution& execution_;
};

}  // namespace bayesift
