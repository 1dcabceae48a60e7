#pragma once

#include <vector>

#include "train/cases.hpp"
#include "train/views.hpp"

namespace bayesift {

/// Which rows of a group are scored.
enum class Members {
  /// Those of its first text, which stands for the group.
  leading,
  all,
};

/// Holds out each of the first `groups` of `set`, and lists their cases in blocks that do not
/// depend on the number of threads. With many classes the strongest rivals are kept, and a few
/// stand for the rest. With hundreds, Members::all seeks those rivals in a shortlist.
std::vector<CaseBlock> list_cases(const TrainingSet& set, std::size_t groups, Members members,
                                  const Families& families, const Views& views,
                                  const Execution& execution);

}  // namespace bayesift
