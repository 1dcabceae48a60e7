#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "bayesift/execution.hpp"
#include "report/sample.hpp"

namespace bayesift::report {

/// A feature, and the weight that it gave a label in all the rows looked at.
struct Phrase {
  std::string text;
  double weight;
};

/// For each list of examples, up to `count` features that did most to bring its rows their label,
/// the weightiest first. It explains only as many rows as a fixed budget of text allows.
std::vector<std::vector<Phrase>> driving_phrases(
    std::span<const std::vector<const Example*>> examples, std::size_t count,
    const Execution& execution);

}  // namespace bayesift::report
