#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bayesift/model.hpp"
#include "cli/console.hpp"

namespace bayesift::cli {

// In both, the file is no more readable than `sources`, the files whose content the model reveals,
// and from then on the command succeeds; see Console::saved.

void save_model(const Model& model, const std::string& output,
                const std::vector<std::string>& sources, Console& console);

/// Saves at `output` what `change` makes of the model at `input`, which counts as a source, and
/// returns it. If the two are one file, other processes that change it wait their turn.
Model change_model(const std::string& input, const std::string& output,
                   const std::function<Model(const Model&)>& change, Console& console,
                   std::vector<std::string> sources = {});

}  // namespace bayesift::cli
