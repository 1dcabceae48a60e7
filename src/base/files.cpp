#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/bytes.hpp"
#include "bayesift/errors.hpp"

namespace bayesift {

void throw_file_error(const std::filesystem::path& path, std::string_view action) {
  const std::string reason = std::generic_category().message(errno);
  throw FileError(fmt::format("{}: cannot {}: {}.", path.string(), action, reason));
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor open_for_reading(const std::filesystem::path& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw_file_error(path, "open it");
  return file;
}

std::size_t OpenFile::size() const {
  struct stat status {};
  if (fstat(file_.get(), &status) != 0) throw_file_error(path_, "read it");
  if (!S_ISREG(status.st_mode)) {
    throw FileError(fmt::format("{}: this is not a regular file.", path_.string()));
  }
  return status.st_size;
}

void OpenFile::read(std::size_t offset, std::span<char> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t got = pread(file_.get(), &bytes[done], bytes.size() - done, offset + done);
    if (got < 0 && errno != EINTR) throw_file_error(path_, "read it");
    if (got == 0) {
      throw FileError(fmt::format("{}: it was cut short while it was being read.", path_.string()));
    }
    if (got > 0) done += got;
  }
}

Buffer<char> read_file(const std::filesystem::path& path) {
  const OpenFile file(path);
  Buffer<char> bytes(file.size());
  file.read(0, bytes);
  return bytes;
}

void write_all(int descriptor, std::string_view bytes, const std::filesystem::path& path) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd room{descriptor, POLLOUT, 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      throw_file_error(path, "write it");
    }
  }
}

FileWatch::FileWatch(const std::filesystem::path& path) : given_(path) {
  std::error_code error;
  absolute_ = std::filesystem::canonical(path, error);
  stat(absolute_.c_str(), &before_);
}

void FileWatch::check() const {
  struct stat now {};
  const bool is_there = stat(absolute_.c_str(), &now) == 0 && now.st_dev == before_.st_dev &&
                        now.st_ino == before_.st_ino;
  if (!is_there ||
      (now.st_size == before_.st_size && now.st_mtim.tv_sec == before_.st_mtim.tv_sec &&
       now.st_mtim.tv_nsec == before_.st_mtim.tv_nsec)) {
    return;
  }
  throw FileError(fmt::format(
      "{}: it was overwritten while it was in use. Start again. To replace a file that is in use, "
      "move the new one there with mv.",
      given_.string()));
}

MappedFile::MappedFile(const OpenFile& file, std::size_t offset, std::size_t size) {
  if (size == 0) return;
  const std::size_t lead = offset % getpagesize();
  const std::size_t length = lead + size + kSlackBytes;
  void* start = mmap(nullptr, length, PROT_READ, MAP_PRIVATE, file.descriptor(), offset - lead);
  if (start == MAP_FAILED) throw_file_error(file.path(), "map it");
  pages_ = {static_cast<char*>(start), length};
  bytes_ = {pages_.data() + lead, size};
}

MappedFile::~MappedFile() {
  if (!pages_.empty()) munmap(pages_.data(), pages_.size());
}

}  // namespace bayesift
