#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <utility>

#include "base/memory.hpp"

namespace bayesift {

/// Throws FileError: "PATH: cannot ACTION: " and the reason that errno gives.
[[noreturn]] void throw_file_error(const std::filesystem::path& path, std::string_view action);

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

Descriptor open_for_reading(const std::filesystem::path& path);

/// A regular file, open for reading at any place. Threads may share it. Throws FileError.
class OpenFile {
 public:
  explicit OpenFile(const std::filesystem::path& path) : OpenFile(open_for_reading(path), path) {}
  /// `path` is for error messages.
  OpenFile(Descriptor file, std::filesystem::path path)
      : file_(std::move(file)), path_(std::move(path)) {}

  int descriptor() const { return file_.get(); }
  const std::filesystem::path& path() const { return path_; }
  std::size_t size() const;

  /// Fills all of `bytes`.
  void read(std::size_t offset, std::span<char> bytes) const;

 private:
  Descriptor file_;
  std::filesystem::path path_;
};

/// All the bytes of a regular file.
Buffer<char> read_file(const std::filesystem::path& path);

/// Writes all of `bytes`. `path` is for the error message.
void write_all(int descriptor, std::string_view bytes, const std::filesystem::path& path);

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
  struct stat before_ {};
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
  std::span<char> pages_;
  std::string_view bytes_;
};

}  // namespace bayesift
