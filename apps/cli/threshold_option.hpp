#pragma once

#include <vector>

#include "bayesift/predictions.hpp"
#include "cli/syntax.hpp"

namespace bayesift::cli {

/// --threshold LABEL=P, which takes commas or repeats. `target` must outlive it.
Option threshold_option(std::vector<LabelThreshold>& target);

}  // namespace bayesift::cli
