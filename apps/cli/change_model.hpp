#pragma once

#include <functional>
#include <string>

#include "bayesift/model.hpp"
#include "cli/console.hpp"

namespace bayesift::cli {

/// Saves at `output` what `change` makes of the model at `input`, and returns it. If the two are
/// one file, other processes that change it wait their turn.
Model change_model(const std::string& input, const std::string& output,
                   const std::function<Model(const Model&)>& change, Console& console);

}  // namespace bayesift::cli
