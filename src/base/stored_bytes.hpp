#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "base/files.hpp"

namespace bayesift {

/// Bytes that may be too many for memory: they lie in pieces, each in memory or in a file, and are
/// read a stretch at a time. Immutable once put together; copies share the pieces.
class StoredBytes {
 public:
  StoredBytes() = default;
  StoredBytes(const SharedBytes& bytes);
  StoredBytes(std::shared_ptr<const OpenFile> file, std::size_t offset, std::size_t size);

  /// A small file is mapped. A large one is held open, and takes no memory until it is read.
  static StoredBytes of_file(const std::filesystem::path& path);

  void append(const StoredBytes& more);

  std::size_t size() const { return size_; }
  StoredBytes slice(std::size_t offset, std::size_t size) const;

  /// The bytes from `offset` on: `least` or more, followed by kSlackBytes. Unless they lie together
  /// in memory, they are copied to `window`. Throws FileError.
  std::string_view read(std::size_t offset, std::size_t least, Buffer<char>& window) const;
  void for_each_stretch(const std::function<void(std::string_view)>& visit) const;

  /// Bytes that are in one piece, mapped if that is in a file.
  SharedBytes whole() const;

 private:
  struct Piece {
    /// Among all the bytes.
    std::size_t start;
    std::size_t size;
    /// In `memory` or else in `file`.
    std::size_t offset;
    std::shared_ptr<const char> memory;
    std::shared_ptr<const OpenFile> file;
  };

  std::vector<Piece>::const_iterator piece_at(std::size_t offset) const;

  std::vector<Piece> pieces_;
  std::size_t size_ = 0;
};

}  // namespace bayesift
