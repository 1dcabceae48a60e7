#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "bayesift/evaluate.hpp"
#include "report/html.hpp"

/// The parts of a page that show how well a model did.
namespace bayesift::report {

/// The indices of the classes with the most rows, ascending, and a sentence on any others.
std::vector<std::uint32_t> shown_classes(const Evaluation& evaluation);
Html left_out_remark(const Evaluation& evaluation);

/// The headline figures, and whatever should be known before trusting them.
Html score_tiles(const Evaluation& evaluation, std::string_view method);
Html class_scores_section(const Evaluation& evaluation);
Html mistakes_section(const Evaluation& evaluation);

}  // namespace bayesift::report
