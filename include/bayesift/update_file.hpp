#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "bayesift/model.hpp"

namespace bayesift {

/// Replaces the model at `path` with what `change` makes of it, and returns the new one. Calls on
/// one file, from any thread or process, take turns, so that none loses the work of another; one
/// that has to wait calls `on_wait` first. If `change` throws, the file stays as it was.
/// `sources` are as in Model::save.
Model update_file(const std::filesystem::path& path,
                  const std::function<Model(const Model&)>& change,
                  const std::function<void()>& on_wait = {},
                  const std::vector<std::filesystem::path>& sources = {});

}  // namespace bayesift
