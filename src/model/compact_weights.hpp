#pragma once

#include <cstdint>
#include <vector>

#include "count/count_table.hpp"
#include "model/description.hpp"

namespace bayesift {

/// A compact model lists a weight of so many steps where a count would be. Counts are positive, so
/// 1, -1, 2, -2 ... are written as 1, 2, 3, 4 ...
constexpr double steps_as_count(std::int64_t steps) {
  return static_cast<double>(steps > 0 ? 2 * steps - 1 : -2 * steps);
}
double count_as_steps(double count);

/// The weights that the `table` of a compact model lists, laid out for scoring. Its negated
/// words, if it has any, make a side family.
std::vector<FamilyWeights> expand_weights(const CountTable& table, const Description& description);

}  // namespace bayesift
