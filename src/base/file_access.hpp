#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "base/files.hpp"

// Who may use a file.

namespace bayesift {

/// Gives `to` the owner, group, mode and extended attributes of `from`, among which is its access
/// control list. Returns false if the owner, the group or that list cannot be given.
bool copy_access(const Descriptor& from, const Descriptor& to);

/// Takes its permissions from each class of users of `file` that may not read all of `sources`.
/// A source that is the file at `replaced` sets no limit. If the permissions cannot be changed, it
/// returns a source that is less readable.
std::optional<std::filesystem::path> limit_readers(
    const Descriptor& file, const std::filesystem::path& replaced,
    const std::vector<std::filesystem::path>& sources);

}  // namespace bayesift
