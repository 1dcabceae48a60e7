#pragma once

#include <span>

#include "train/softmax_fit.hpp"

namespace bayesift {

/// How many of `rows`, from the first, are worth scoring to fit a mix.
std::size_t rows_to_tune_on(std::span<const TuningRow> rows, const Description& description);

/// One mix for the rows of several models: their mean, by the rows that each was fitted on.
Mix blend_mixes(std::span<const Mix> mixes);

/// Whether `rows` would give a better mix than the one that `description` has inherited.
bool is_worth_fitting(std::span<const TuningRow> rows, const Description& description);

/// Fits `description.mix` and `description.estimate` to the `chunks` of `rows` many rows. With
/// little to go on, the mix stays near textbook multinomial Naive Bayes.
void fit_mix(std::span<Choices> chunks, std::size_t rows, const Families& families,
             Description& description, const Execution& execution);

Coefficients coefficients_of(const Mix& mix, const ClassTallies& classes);

}  // namespace bayesift
