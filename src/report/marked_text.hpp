#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "bayesift/predictions.hpp"
#include "report/html.hpp"

namespace bayesift::report {

/// `text` as a paragraph, with the words for and against marked by their strength. Of a text longer
/// than `most_bytes`, it shows the passage with the most evidence.
Html marked_text(std::string_view text, std::span<const Evidence> evidence, std::size_t most_bytes);

}  // namespace bayesift::report
