#pragma once

#include <cstddef>
#include <vector>

#include "bayesift/evaluate.hpp"
#include "eval/tally.hpp"

namespace bayesift {

struct GradedRows {
  Predictions predictions;
  Tally tally;
  /// The rows whose answer is not one of their own.
  std::vector<std::size_t> wrong;
};

/// Compares what `model` answers for `rows` with their labels, on the calling thread. `first_row`
/// is how many rows came before, for the DataError that a row without a label gets.
GradedRows grade(const Model& model, const Rows& rows, const EvaluateOptions& options,
                 std::size_t first_row);

}  // namespace bayesift
