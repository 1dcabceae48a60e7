#pragma once

#include "train/mix.hpp"

namespace bayesift {

struct TunedWeights {
  Fit fit;
  Weights weights;
};

/// The stages from features to weights, for the kinds that tune themselves. An `inherited` mix is
/// kept unless the rows of `set` can do better.
TunedWeights weigh_by_tuning(const TrainingSet& set, Families families, const Mix& inherited,
                             const Execution& execution);

}  // namespace bayesift
