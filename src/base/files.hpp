#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "base/memory.hpp"
#include "bayesift/system.hpp"

namespace bayesift {

/// Throws FileError: "PATH: cannot ACTION: " and the reason that errno gives.
[[noreturn]] void throw_file_error(const std::filesystem::path& path, std::string_view action);

system::File open_for_reading(const std::filesystem::path& path);

/// A regular file, open for reading at any place. Threads may share it. Throws FileError.
class OpenFile {
 public:
  explicit OpenFile(const std::filesystem::path& path) : OpenFile(open_for_reading(path), path) {}
  /// `path` is for error messages.
  OpenFile(system::File file, std::filesystem::path path)
      : file_(std::move(file)), path_(std::move(path)) {}

  const system::File& file() const { return file_; }
  const std::filesystem::path& path() const { return path_; }
  std::size_t size() const;

  /// Fills all of `bytes`.
  void read(std::size_t offset, std::span<char> bytes) const;

 private:
  system::File file_;
  std::filesystem::path path_;
};

/// All the bytes of a regular file.
Buffer<char> read_file(const std::filesystem::path& path);

/// Tells whether a file has been written to since, as `cp` does, which changes what is mapped of
/// it. Putting another file at its path does not count. It holds no descriptor.
class FileWatch {
 public:
  explicit FileWatch(const std::filesystem::path& path);

  /// Throws FileError if it has.
  void check() const;

 private:
  std::filesystem::path given_;
  std::filesystem::path absolute_;
  std::optional<system::FileStatus> before_;
};

/// Some bytes of a file, mapped for reading. kSlackBytes after them too, if the file has those.
class MappedFile {
 public:
  MappedFile(const OpenFile& file, std::size_t offset, std::size_t size);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view pages_;
  std::string_view bytes_;
};

}  // namespace bayesift
