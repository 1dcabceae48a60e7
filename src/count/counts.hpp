#pragma once

#include <memory>
#include <span>

#include "bayesift/execution.hpp"
#include "count/class_tally.hpp"
#include "count/count_table.hpp"

namespace bayesift {

/// Everything counted from some rows.
struct Counts {
  ClassTallies classes;
  std::shared_ptr<const CountTable> table = std::make_shared<const CountTable>();
};

/// The counts of the rows of `added` without the rows of `removed`. Words and classes that are left
/// with none are gone. Throws DataError if a count would go below zero.
Counts merge_counts(std::span<const Counts> added, std::span<const Counts> removed,
                    unsigned longest_phrase, const MemoryAllowance& allowance,
                    const Execution& execution);

}  // namespace bayesift
