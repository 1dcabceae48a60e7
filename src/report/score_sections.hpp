#pragma once

#include "bayesift/evaluate.hpp"
#include "report/html.hpp"

/// The parts of a page that show how well a model did.
namespace bayesift::report {

/// The headline figures, and whatever should be known before trusting them.
Html score_tiles(const Evaluation& evaluation);
Html class_scores_section(const Evaluation& evaluation);
Html confusion_section(const Evaluation& evaluation);
Html reliability_section(const Evaluation& evaluation);
Html mistakes_section(const Evaluation& evaluation);

}  // namespace bayesift::report
