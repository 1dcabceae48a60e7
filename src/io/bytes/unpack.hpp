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

/// So many bytes of a file's start are enough to tell its format.
constexpr std::size_t kMagicBytes = 512;

// Whether a file that begins with `head` is gzip, zstd, xz or bzip2; zip or tar.
bool is_compressed(std::string_view head);
bool is_archive(std::string_view head);

/// What a compressed stream holds. Damage to it is thrown as Unreadable.
Stream decompressed(Stream stream);
/// The part of `decompressed` that is for gzip.
std::unique_ptr<Producer> gunzip(Stream stream);

/// Goes through the entries of an archive, and produces the bytes of the one that it is at.
class ArchiveCursor : public Producer {
 public:
  /// Moves forward to the entry of that number.
  virtual void seek(std::size_t entry) = 0;
};

/// A zip or tar file. Its cursors and streams keep its bytes alive.
class Archive {
 public:
  struct File {
    std::string path;
    /// The number of the entry that holds its bytes, or kNowhere for a link that leads to none.
    std::size_t entry;
    std::uint64_t size;
  };
  static constexpr std::size_t kNowhere = SIZE_MAX;

  /// `encoding` is that which the user named for the content, if any.
  Archive(Stream stream, const std::string& encoding);

  /// The files and links that unpacking it would give, in the order of their entries.
  const std::vector<File>& files() const { return files_; }
  std::unique_ptr<ArchiveCursor> cursor() const;
  Stream open(const std::string& path) const;
  /// The size of the source that it came in.
  std::uint64_t stored_size() const { return stream_->consumed(); }

 private:
  std::shared_ptr<Stream> stream_;
  std::string_view bytes_;
  std::vector<File> files_;
};

}  // namespace bayesift::io
