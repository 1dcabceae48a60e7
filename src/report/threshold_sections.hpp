#pragma once

#include "bayesift/evaluate.hpp"
#include "report/html.hpp"

/// The parts of a page that help to choose a threshold.
namespace bayesift::report {

Html reliability_section(const Evaluation& evaluation);
/// Returns nothing unless the evaluation was for a label.
Html label_curve_section(const Evaluation& evaluation);

}  // namespace bayesift::report
