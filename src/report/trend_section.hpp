#pragma once

#include "bayesift/model.hpp"
#include "bayesift/summary.hpp"
#include "report/html.hpp"

namespace bayesift::report {

/// Charts of the shares over time, if the summary is split by dates.
Html trend_section(const Summary& summary, const Model& model);

}  // namespace bayesift::report
