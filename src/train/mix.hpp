#pragma once

#include <span>

#include "train/views.hpp"

namespace bayesift {

/// A mix, and what holding rows out says of the model that has it.
struct Fit {
  Mix mix;
  std::optional<Estimate> estimate = {};
};

/// How many of the rows of `set`, from the first, are worth holding out to fit a mix.
std::size_t rows_to_hold_out(const TrainingSet& set);

/// One mix for the rows of several models: their mean, by the rows that each was fitted on.
Mix blend_mixes(std::span<const Mix> mixes);

/// Whether the held-out rows of `set` would give a better mix than an `inherited` one.
bool is_worth_fitting(const TrainingSet& set, const Mix& inherited);

/// Fits a mix to the `blocks` of the held-out rows of `set`. With little to go on, it stays near
/// the default coefficients of the views.
Fit fit_mix(std::span<CaseBlock> blocks, const TrainingSet& set, const Views& views,
            const Execution& execution);

Coefficients coefficients_of(const Mix& mix, const ClassTallies& classes);

}  // namespace bayesift
