#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "bayesift/model.hpp"

namespace bayesift {

class Scorer;

/// What Model::reasons gives for one row.
using Reasons = std::vector<std::string>;

/// Up to `count` reasons for the class `of`, in the `row` to which `scorer` has just given
/// `scores`.
Reasons reasons_of_scored_row(Scorer& scorer, const Rows& row, std::span<const double> scores,
                              std::size_t count, std::uint32_t of);

/// Model::predict, which also leaves in `reasons` up to `count` for the answer of each row, without
/// scoring it again. With a `count` of 0 it leaves `reasons` alone.
Predictions predict_with_reasons(const Model& model, const Rows& rows,
                                 const PredictOptions& options, const Execution& execution,
                                 std::size_t count, std::vector<Reasons>& reasons);

}  // namespace bayesift
