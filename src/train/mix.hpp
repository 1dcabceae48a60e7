#pragma once

#include <span>

#include "train/views.hpp"

namespace bayesift {

/// Holds out rows of `set`, and fits a mix to their scores. With little to go on, the mix stays
/// near the default coefficients of the views.
Fit fit_mix(const TrainingSet& set, const Families& families, const Views& views,
            const Execution& execution);

/// `mix` as the coefficients of `views`, for these `classes`.
Coefficients coefficients_of(const Mix& mix, const Views& views, const ClassTallies& classes);

}  // namespace bayesift
