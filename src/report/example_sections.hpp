#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "bayesift/execution.hpp"
#include "bayesift/predictions.hpp"
#include "report/count_sections.hpp"
#include "report/html.hpp"
#include "report/sample.hpp"

/// The parts of a page that show rows and the evidence in them.
namespace bayesift::report {

/// How much of a row's text a report shows.
constexpr std::size_t kExcerptBytes = 360;

/// A label as a badge, and how sure of it the model is.
Html verdict(std::string_view label, double confidence);

/// What the two kinds of mark mean.
Html legend(const Html& label = html("the label"));

/// A row's marked text, and the values of its other columns that count most.
Html marked_row(std::string_view text, std::span<const Evidence> evidence,
                std::size_t most_bytes = kExcerptBytes);

/// For each label, the phrases that drove it and some typical rows.
Html labels_section(std::span<const LabelCount> labels, const Sample& sample,
                    const Execution& execution);

Html least_sure_section(const Sample& sample);

}  // namespace bayesift::report
