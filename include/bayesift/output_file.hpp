#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

namespace bayesift {

/// A file that appears at its path whole, on `commit`, or not at all. Until then it has no name,
/// so a process that is killed leaves nothing behind. A symbolic link is followed. A device, a pipe
/// or an open descriptor such as /dev/stdout is simply written to.
///
/// A file that it replaces passes on its owner, group, permissions and access control list. Where
/// the process may not give a file to that owner, `commit` copies the bytes into the old file.
///
/// Every call throws FileError on failure; opening one early checks that the path can be written.
class OutputFile {
 public:
  /// The file is no more readable than any of `sources`, which are the files and folders whose
  /// content it reveals, with "-" for standard input.
  explicit OutputFile(const std::filesystem::path& path,
                      const std::vector<std::filesystem::path>& sources = {});
  OutputFile(OutputFile&&) noexcept;
  OutputFile& operator=(OutputFile&&) noexcept;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// What a file is to hold.
enum class Content { rows, report, model };

/// Throws UsageError if the ending of `path` promises a format, such as .parquet or .pdf, that
/// `content` is not written in. An ending that is not a known format promises nothing.
void require_fitting_name(const std::filesystem::path& path, Content content);

}  // namespace bayesift
