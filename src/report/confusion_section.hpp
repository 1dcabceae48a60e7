#pragma once

#include "bayesift/evaluate.hpp"
#include "report/html.hpp"

namespace bayesift::report {

/// The confusion matrix and the commonest mix-ups; nothing with several labels a row.
Html confusion_section(const Evaluation& evaluation);

}  // namespace bayesift::report
