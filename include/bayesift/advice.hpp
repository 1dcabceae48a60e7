#pragma once

#include <string>
#include <vector>

#include "bayesift/evaluate.hpp"
#include "bayesift/model.hpp"

/// What a model's scores mean for its user, in the words of the command and the reports.
namespace bayesift {

/// That the model is no better than the baseline, and which labels it rarely finds. Each is one
/// line that starts in lower case, as an error's message does.
std::vector<std::string> cautions(const Evaluation& evaluation);
/// The same, by the model's own estimate; none if it has none.
std::vector<std::string> cautions(const Model& model);

/// Which threshold reaches the evaluation's target, or that none does. Empty if it had no target.
std::string threshold_advice(const Evaluation& evaluation);

}  // namespace bayesift
