#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

namespace bayesift {

/// A file that appears at its path whole, on `commit`, or not at all. Until then it has no name,
/// so a process that is killed leaves nothing behind. A file that it replaces passes on its
/// permissions, and a symbolic link is followed. A device or a pipe is simply written to.
///
/// Every call throws FileError on failure; opening one early checks that the path can be written.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(OutputFile&&) noexcept;
  OutputFile& operator=(OutputFile&&) noexcept;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bayesift
