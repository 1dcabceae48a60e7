#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes/stream.hpp"

namespace bayesift::io {

/// How much compressed data is read at a time.
constexpr std::size_t kPackedBlockBytes = std::size_t{32} << 10;

/// Throws Unreadable if `expanded` bytes are too many for `stored` ones.
void check_expansion(std::uint64_t expanded, std::uint64_t stored);

// Whether a file that begins with `head` is gzip, zstd, xz or bzip2; zip or tar.
bool is_compressed(std::string_view head);
bool is_archive(std::string_view head);

/// What a compressed stream holds. Damage to it is thrown as Unreadable.
Stream decompressed(Stream stream);
/// The part of `decompressed` that is for gzip.
std::unique_ptr<Producer> gunzip(Stream stream);

/// Goes through the regular files of an archive, and produces the bytes of the one that it is at.
class ArchiveCursor : public Producer {
 public:
  /// Moves to the next file and returns its path.
  virtual std::optional<std::string> next_file() = 0;
};

/// A zip or tar file. Its cursors and streams keep its bytes alive.
class Archive {
 public:
  explicit Archive(Stream stream);

  /// The paths of its regular files, in the order in which they are stored.
  const std::vector<std::string>& files() const { return files_; }
  std::unique_ptr<ArchiveCursor> cursor() const;
  Stream open(const std::string& file) const;
  /// The size of the source that it came in.
  std::uint64_t stored_size() const { return stream_->consumed(); }

 private:
  std::shared_ptr<Stream> stream_;
  std::string_view bytes_;
  std::vector<std::string> files_;
};

}  // namespace bayesift::io
