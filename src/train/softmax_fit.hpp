#pragma once

#include <span>
#include <vector>

#include "train/choices.hpp"

namespace bayesift {

/// How much each view counts, and what is added to each class's log prior.
struct Coefficients {
  std::vector<double> views;
  std::vector<double> corrections;
};

/// The log-odds of each rival in `choices` against its right class.
std::vector<float> rival_odds(const Choices& choices, const Coefficients& coefficients);

/// Fits a softmax regression by Newton's method. Each view, scaled by its spread, is drawn
/// toward its entry of `centre` by `stiffness / 2` times the squared distance, and each correction
/// toward 0. Only the classes with the most cases get a correction, and `reference_class` none.
Coefficients fit_softmax(std::span<const Choices> chunks, std::span<const double> centre,
                         double stiffness, std::size_t classes, std::size_t reference_class,
                         const Execution& execution);

}  // namespace bayesift
