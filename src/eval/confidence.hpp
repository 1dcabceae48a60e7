#pragma once

#include <optional>
#include <vector>

#include "bayesift/evaluate.hpp"

namespace bayesift {

/// The confidence of each tested row, by whether it was right.
struct Confidences {
  std::vector<double> right;
  std::vector<double> wrong;
};

/// Sorts `confidences`, and fills the reliability bins, the calibration error, the curve and the
/// target of `evaluation` from them. There must be at least one.
void describe_confidence(Confidences& confidences, std::optional<double> target_precision,
                         Evaluation& evaluation);

/// Sorts `probabilities`, which are of one label, by whether the row has it. Fills the points and
/// the target of `curve`, whose `support` must be set.
void describe_label(Confidences& probabilities, const EvaluateOptions& options, LabelCurve& curve);

}  // namespace bayesift
