#pragma once

#include <filesystem>
#include <string>

namespace bayesift {

/// What the name of a file says of it, in lower case. "a.CSV.gz" has ".csv" and ".gz".
struct Endings {
  std::string format;
  std::string compression;
};

Endings endings_of(const std::filesystem::path& path);

}  // namespace bayesift
