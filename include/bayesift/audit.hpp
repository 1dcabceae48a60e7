#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "bayesift/execution.hpp"
#include "bayesift/options.hpp"
#include "bayesift/rows.hpp"

namespace bayesift {

/// A row that a model of all the other rows labels differently.
struct Suspect {
  std::size_t row;  ///< An index into the rows audited.
  std::string suggested;
  double confidence;
};

struct Audit {
  /// Likeliest mistake first.
  std::vector<Suspect> suspects;
  /// Groups of rows that are equal but for their labels, each in ascending order.
  std::vector<std::vector<std::size_t>> conflicts;
};

/// Looks for wrong labels by exact leave-one-out. `options.kind` must be Kind::automatic.
Audit audit(const Rows& rows, const Options& options = {}, const Schema& schema = {},
            const Execution& execution = {});

}  // namespace bayesift
