#pragma once

#include <optional>
#include <set>
#include <string>

#include "io/request.hpp"

// What the different labels of a source say, where one of them alone would say nothing.
namespace bayesift::io {

using LabelSet = std::set<std::string, std::less<>>;

/// Throws Unreadable if some are others joined, as "a|b" beside "a" and "b": each combination
/// would become a class.
void refuse_joined_labels(const LabelSet& labels, const Request& request);

/// A note, if they are many numbers with fractions.
std::optional<std::string> note_on_scores(const LabelSet& labels);

}  // namespace bayesift::io
