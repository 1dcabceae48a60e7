#pragma once

#include <cstdint>

#include "bayesift/model.hpp"

namespace bayesift {

/// How many of `rows` the model gives other labels than they have.
std::uint64_t count_mislabelled(const Model& model, const Rows& rows, const Execution& execution);

}  // namespace bayesift
