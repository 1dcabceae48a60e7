#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <limits>

#include "base/files.hpp"
#include "io/bytes/stream.hpp"
#include "io/limits.hpp"

namespace bayesift::io {
namespace {

class MemoryProducer final : public Producer {
 public:
  explicit MemoryProducer(std::string_view bytes) : bytes_(bytes) {}

  std::size_t read(std::span<char> out) override {
    const std::size_t size = bytes_.copy(out.data(), out.size(), position_);
    position_ += size;
    return size;
  }
  std::uint64_t consumed() const override { return position_; }
  std::optional<std::string_view> all() override {
    position_ = bytes_.size();
    return bytes_;
  }

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
};

class FileProducer final : public Producer {
 public:
  explicit FileProducer(const std::string& path)
      : path_(path),
        file_(path == "-" ? Descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0))
                          : open_for_reading(path)) {
    struct stat status {};
    if (fstat(file_.get(), &status) != 0) throw_file_error(path_, "read it");
    is_regular_ = S_ISREG(status.st_mode);
    if (is_regular_ && status.st_size > 0) size_ = status.st_size;
    // A larger pipe lets its writer run ahead. Failing to get one does no harm.
    if (S_ISFIFO(status.st_mode)) fcntl(file_.get(), F_SETPIPE_SZ, static_cast<int>(kMegabyte));
  }

  bool is_regular() const { return is_regular_; }

  std::size_t read(std::span<char> out) override {
    const std::size_t wanted = std::min<std::uint64_t>(out.size(), size_ - position_);
    while (wanted > 0) {
      const ssize_t size = ::read(file_.get(), out.data(), wanted);
      if (size >= 0) {
        position_ += size;
        return size;
      }
      if (errno != EINTR && errno != EAGAIN) throw_file_error(path_, "read it");
      ready(-1);
    }
    return 0;
  }

  bool ready(int milliseconds) override {
    pollfd waiting{file_.get(), POLLIN, 0};
    return is_regular_ || poll(&waiting, 1, milliseconds) > 0;
  }

  std::uint64_t consumed() const override { return position_; }

  std::optional<std::string_view> all() override {
    if (!is_regular_ || path_ == "-") return std::nullopt;
    if (!mapped_) {
      const OpenFile file(path_);
      mapped_.emplace(file, 0, file.size());
    }
    position_ = size_ = mapped_->bytes().size();
    return mapped_->bytes();
  }

 private:
  std::string path_;
  Descriptor file_;
  bool is_regular_ = false;
  /// A file ends where it did when it was opened, even if our own output is appended to it.
  std::uint64_t size_ = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t position_ = 0;
  std::optional<MappedFile> mapped_;
};

}  // namespace

Stream open_stream(const Source& source, bool may_be_live) {
  if (source.bytes) return Stream(std::make_unique<MemoryProducer>(*source.bytes));
  auto file = std::make_unique<FileProducer>(source.path);
  const bool live = may_be_live && !file->is_regular();
  return Stream(std::move(file), live);
}

}  // namespace bayesift::io
