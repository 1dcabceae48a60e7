#pragma once

#include <string_view>

#include "bayesift/trainer.hpp"
#include "cli/console.hpp"

namespace bayesift::cli {

/// Tells of a model that was just changed and saved at `path`, and of anything about the change
/// that may be a surprise.
void announce_changes(const Model& before, const Model& after, const Changes& changes,
                      std::string_view path, Console& console);

}  // namespace bayesift::cli
