#pragma once

#include <filesystem>
#include <random>
#include <string>

namespace bayesift {

/// A fresh folder, which is removed with all that is in it.
class TemporaryFolder {
 public:
  TemporaryFolder() { std::filesystem::create_directory(path_); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  std::ptrdiff_t entries() const {
    return std::distance(std::filesystem::directory_iterator(path_), {});
  }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() /
                                ("bayesift-test-" + std::to_string(std::random_device()()));
};

}  // namespace bayesift
