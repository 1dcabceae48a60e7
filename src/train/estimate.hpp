#pragma once

#include <span>

#include "bayesift/model.hpp"
#include "train/softmax_fit.hpp"
#include "train/training_set.hpp"

namespace bayesift {

/// The number of independent rows that were held out for `blocks`.
std::uint64_t count_rows(std::span<const CaseBlock> blocks);

/// How the held-out rows of `set` fare under `mix` and the priors that the options ask for.
Estimate estimate_of(std::span<const CaseBlock> blocks, Coefficients mix, const TrainingSet& set);

/// For a multi-label model, the threshold with the best micro F1, if that is below one half.
double choose_threshold(std::span<const CaseBlock> blocks, const Coefficients& mix,
                        const TrainingSet& set);

/// The class that wins a case, and its probability, given the `odds` of the rivals of its block.
Guess winner_of(const CaseBlock::Case& one, const CaseBlock& block, std::span<const float> odds);

}  // namespace bayesift
