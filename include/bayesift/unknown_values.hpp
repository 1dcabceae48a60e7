#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "bayesift/model.hpp"
#include "bayesift/rows.hpp"

namespace bayesift {

/// A cell of a category column whose value the model never saw, and so takes as missing.
struct UnknownValue {
  std::string_view column;
  std::string_view value;
};

/// Returns the unknown values of one of `rows`. They point into the model and the rows.
std::vector<UnknownValue> unknown_values(const Model& model, const Rows& rows, std::size_t row);

}  // namespace bayesift
