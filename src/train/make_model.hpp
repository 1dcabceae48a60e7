#pragma once

#include <memory>
#include <optional>

#include "bayesift/model.hpp"
#include "count/learned_rows.hpp"
#include "model/description.hpp"

namespace bayesift {

/// All that a model is a function of.
struct ModelInput {
  const Options& options;
  const Schema& schema;
  LearnedRows learned;
  /// The texts that have no label, of which there may be none.
  std::shared_ptr<const KeptRows> unlabelled = std::make_shared<const KeptRows>();
  /// The fit of a model of format 1 that is among the counts. It holds until enough rows are kept.
  std::optional<Fit> inherited = {};
  /// Rows to fit such a model's mix on again, or null.
  std::shared_ptr<const KeptRows> tuning_rows = {};
};

/// Runs the stages from rows to a model file. Throws DataError if there is nothing to learn from.
Model make_model(const ModelInput& input, const Execution& execution);

/// The description of a file of `input` without weights.
Description describe(const ModelInput& input);

}  // namespace bayesift
