#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/system.hpp"

namespace bayesift::labelling {

/// The rows, written once. Together with the record it is all that the work needs.
inline constexpr std::string_view kRowsFile = "rows.csv";
/// The names of the labels and every answer. It is replaced whole for each change.
inline constexpr std::string_view kRecordFile = "labelling.json";
// These two are made from the others, for the other verbs to read.
inline constexpr std::string_view kLabelsFile = "labels.csv";
inline constexpr std::string_view kModelFile = "model.bsm";

/// The folder that holds the work, locked for as long as this lives. Every call throws FileError.
class Folder {
 public:
  /// Creates it if need be. Refuses one that is locked, or in which a file of someone else's has
  /// one of the names above.
  explicit Folder(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  /// Refuses a symbolic link, which could lead out of the folder.
  std::filesystem::path file(std::string_view name) const;

  std::string read(std::string_view name) const;
  /// The file is whole and on the disk when this returns, and as it was if this throws. It is no
  /// more readable than the rows, or than any of `sources`.
  void write(std::string_view name, std::string_view bytes,
             std::vector<std::filesystem::path> sources = {}) const;

  /// Throws if there are rows, labels or a model, which new work would replace.
  void require_unused() const;
  void remove_data() const;
  /// Copies the work into a new folder inside this one, and returns its name.
  std::string copy_aside() const;

 private:
  system::FileLock claim() const;

  std::filesystem::path path_;
  system::FileLock lock_;
};

}  // namespace bayesift::labelling
