#include "io/bytes/unpack.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <new>

#include "bayesift/output.hpp"
#include "bayesift/system.hpp"
#include "io/bytes/archive_listing.hpp"
#include "io/bytes/encoding.hpp"
#include "io/limits.hpp"

namespace bayesift::io {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kGzip = "\x1F\x8B";
constexpr std::size_t kTarBlockBytes = 512;

/// libarchive converts file names to the thread's locale, and drops those that do not fit in it.
using Utf8Names = system::Utf8Locale;

class Unpacker : public ArchiveCursor {
 public:
  Unpacker() {
    if (!archive_) throw std::bad_alloc();
  }

  /// Returns null at the end. The entry is valid until the next call.
  archive_entry* next_entry() {
    const Utf8Names names;
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) return nullptr;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
    declared_size_ = std::max<la_int64_t>(archive_entry_size(entry), 0);
    ++entries_;
    return entry;
  }

  void seek(std::size_t entry) override {
    while (entries_ <= entry) {
      if (next_entry() == nullptr) throw Unreadable("the archive changed while it was being read.");
    }
  }

  std::size_t read(std::span<char> out) override {
    const la_ssize_t size =
        archive_read_data(archive_.get(), out.data(), std::min(out.size(), kMegabyte));
    if (size < 0) fail();
    produced_ += size;
    check_expansion(produced_, consumed());
    return size;
  }

 protected:
  [[noreturn]] void fail() const {
    if (source_error_) std::rethrow_exception(source_error_);
    const char* reason = archive_error_string(archive_.get());
    throw Unreadable(fmt::format("cannot unpack it ({}). Is it damaged, cut short or encrypted?",
                                 printable(reason != nullptr ? reason : "no reason given")));
  }

  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  /// An exception waits here, since it must not pass through libarchive's C code.
  std::exception_ptr source_error_;
  /// What the archive says of the file that the cursor is at.
  std::uint64_t declared_size_ = 0;

 private:
  std::size_t entries_ = 0;
  std::uint64_t produced_ = 0;
};

class StreamUnpacker final : public Unpacker {
 public:
  explicit StreamUnpacker(Stream source) : source_(std::move(source)) {
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) fail();
    is_empty_ = next_entry() == nullptr;
  }

  std::size_t read(std::span<char> out) override {
    const std::size_t size = is_empty_ ? 0 : Unpacker::read(out);
    if (size == 0) require_nothing_left();
    return size;
  }
  std::uint64_t consumed() const override { return source_.consumed(); }

 private:
  std::size_t read_block() {
    const std::string_view block(input_.data(), source_.read(input_));
    const std::size_t last = block.find_last_not_of('\0');
    if (last != block.npos) supplied_before_padding_ = supplied_ + last + 1;
    supplied_ += block.size();
    return block.size();
  }

  /// libarchive ends without a word at bytes that do not start another bzip2 stream.
  void require_nothing_left() {
    const auto used = static_cast<std::uint64_t>(archive_filter_bytes(archive_.get(), -1));
    while (supplied_before_padding_ <= used) {
      if (read_block() == 0) return;
    }
    throw Unreadable("the compressed data is damaged or cut short. Get the file again.");
  }

  static la_ssize_t supply(archive*, void* self, const void** block) {
    auto& unpacker = *static_cast<StreamUnpacker*>(self);
    try {
      *block = unpacker.input_.data();
      return static_cast<la_ssize_t>(unpacker.read_block());
    } catch (...) {
      unpacker.source_error_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  Stream source_;
  std::vector<char> input_ = std::vector<char>(kPackedBlockBytes);
  std::uint64_t supplied_ = 0;
  std::uint64_t supplied_before_padding_ = 0;
  bool is_empty_ = false;
};

class MemoryUnpacker final : public Unpacker {
 public:
  MemoryUnpacker(std::shared_ptr<const Stream> owner, std::string_view bytes)
      : owner_(std::move(owner)), size_(bytes.size()) {
    const Utf8Names names;
    archive_read_support_format_zip_seekable(archive_.get());
    archive_read_support_format_tar(archive_.get());
    archive_read_set_format_option(archive_.get(), "tar", "read_concatenated_archives", "1");
    if (archive_read_open_memory(archive_.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) fail();
  }

  std::size_t read(std::span<char> out) override {
    check_expansion(declared_size_, owner_->consumed());
    return Unpacker::read(out);
  }

  bool is_zip() const { return archive_format(archive_.get()) == ARCHIVE_FORMAT_ZIP; }

  /// Call it at the end. Only a block of zeros after its last entry tells that a tar file is whole.
  void require_end_mark() const {
    if (is_zip() || archive_read_header_position(archive_.get()) + kTarBlockBytes <= size_) return;
    throw Unreadable("the tar file is cut short. Get the file again.");
  }

  /// The same share of the source as of the archive, which may have been compressed in it.
  std::uint64_t consumed() const override {
    const auto position = static_cast<double>(archive_filter_bytes(archive_.get(), -1));
    return static_cast<std::uint64_t>(position / size_ * owner_->consumed());
  }

 private:
  std::shared_ptr<const Stream> owner_;
  std::size_t size_;
};

/// Reads ahead while `stream` expands suspiciously, so that it is refused in the time that
/// decompressing takes, and not in that of learning from all the rows before the limit.
void look_for_bomb(Stream& stream) {
  for (std::size_t size = 2 * kChunkBytes; size <= 2 * kFreeExpansion; size *= 2) {
    if (stream.peek(size).size() < size) break;
    if (stream.consumed() > size / kMaxExpansion + kPackedBlockBytes) break;
  }
}

}  // namespace

void check_expansion(std::uint64_t expanded, std::uint64_t stored) {
  if (expanded <= kFreeExpansion + kMaxExpansion * stored) return;
  throw Unreadable(fmt::format(
      "it expands past the limit of {} MB plus {} times its size. If it is real data, unpack it "
      "first.",
      kFreeExpansion / kMegabyte, kMaxExpansion));
}

bool is_compressed(std::string_view head) {
  const bool is_bzip2 =
      head.starts_with("BZh") && head.size() > 4 && head.substr(4).starts_with("1AY&SY");
  return head.starts_with(kGzip) || head.starts_with("\x28\xB5\x2F\xFD") ||
         head.starts_with("\x50\x2A\x4D\x18") || head.starts_with("\3757zXZ\0"sv) || is_bzip2;
}

bool is_archive(std::string_view head) {
  const bool is_tar = head.size() >= 265 && head.substr(257, 5) == "ustar" &&
                      (head[262] == '\0' || head[264] == '\0');
  return head.starts_with("PK\3\4") || head.starts_with("PK\5\6") || is_tar;
}

Stream decompressed(Stream stream) {
  const bool live = stream.is_live();
  const bool is_gzip = stream.peek(2) == kGzip;
  Stream content(
      is_gzip ? gunzip(std::move(stream)) : std::make_unique<StreamUnpacker>(std::move(stream)),
      live);
  if (!live) look_for_bomb(content);
  return content;
}

Archive::Archive(Stream stream, const std::string& encoding)
    : stream_(std::make_shared<Stream>(std::move(stream))), bytes_(stream_->rest()) {
  MemoryUnpacker all(stream_, bytes_);
  const Utf8Names names;
  const auto text_of = [&](const char* name) {
    const std::string bytes = name != nullptr ? name : "?";
    return all.is_zip() && !is_utf8(bytes) ? decode_zip_name(bytes, encoding) : bytes;
  };
  ArchiveListing listing;
  for (std::size_t number = 0; archive_entry* entry = all.next_entry(); ++number) {
    const std::string path = text_of(archive_entry_pathname(entry));
    if (const char* target = archive_entry_hardlink(entry)) {
      listing.add_hard_link(path, text_of(target));
    } else if (archive_entry_filetype(entry) == AE_IFLNK) {
      listing.add_symbolic_link(path, text_of(archive_entry_symlink(entry)));
    } else if (archive_entry_filetype(entry) == AE_IFREG) {
      listing.add({path, number, static_cast<std::uint64_t>(archive_entry_size(entry))});
    }
  }
  all.require_end_mark();
  files_ = listing.finish();
}

std::unique_ptr<ArchiveCursor> Archive::cursor() const {
  return std::make_unique<MemoryUnpacker>(stream_, bytes_);
}

Stream Archive::open(const std::string& path) const {
  const auto file = std::ranges::find(files_, path, &File::path);
  if (file == files_.end() || file->entry == kNowhere) {
    throw Unreadable(fmt::format("its part {} is missing.", printable(path)));
  }
  auto found = cursor();
  found->seek(file->entry);
  return Stream(std::move(found));
}

}  // namespace bayesift::io
