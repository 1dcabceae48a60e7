#pragma once

#include <vector>

#include "bayesift/model.hpp"

/// The mixes of labels behind a model: for each label, the share of the rows that have it.
namespace bayesift {

/// The mix that the model's probabilities take for granted. No share is 0.
std::vector<double> assumed_mix(const Model& model);

/// The mix of the rows that it learned from. It differs from the assumed one if priors were given.
std::vector<double> training_mix(const Model& model);

}  // namespace bayesift
