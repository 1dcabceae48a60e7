#pragma once

#include <sys/types.h>

#include <filesystem>

#include "base/files.hpp"

// A file without a name is gone however its process ends. On failure errno has the reason.

namespace bayesift {

Descriptor open_nameless(const std::filesystem::path& folder, mode_t mode);

/// Makes a nameless file of the folder of `target` appear there, in place of any other, in one
/// step.
bool give_name(const Descriptor& file, const std::filesystem::path& target);

/// Gives the file `old`, which is newly opened for writing, the bytes of a nameless file. That
/// takes more than one step, but only SIGKILL or a failing machine comes between them.
bool overwrite(const Descriptor& file, const Descriptor& old);

}  // namespace bayesift
