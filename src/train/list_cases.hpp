#pragma once

#include <vector>

#include "train/cases.hpp"
#include "train/views.hpp"

namespace bayesift {

inline constexpr std::size_t kRowsPerBlock = 128;

/// Holds out each of the first `rows` of `set`, and lists their cases in blocks that do not depend
/// on the number of threads. With many classes the strongest rivals are kept, and a few stand for
/// the rest.
std::vector<CaseBlock> list_cases(const TrainingSet& set, std::size_t rows,
                                  const Families& families, const Views& views,
                                  const Execution& execution);

}  // namespace bayesift
