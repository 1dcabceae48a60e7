#pragma once

#include <vector>

#include "model/description.hpp"
#include "train/families.hpp"
#include "train/row_sample.hpp"

namespace bayesift {

/// Turns counts into the weights of the kinds that tune themselves, and fills in the description's
/// `scoring` and `estimate`. Its `mix`, if it has inherited one, is kept unless the `sample` can do
/// better. See LeaveOneOut for `rows_are_counted`.
std::vector<FamilyWeights> weigh_by_tuning(Families families, std::span<const SampledRow> sample,
                                           bool rows_are_counted, Description& description,
                                           const Execution& execution);

}  // namespace bayesift
