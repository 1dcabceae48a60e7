#include "base/files.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

#include "base/bytes.hpp"
#include "bayesift/errors.hpp"

namespace bayesift {

void throw_file_error(const std::filesystem::path& path, std::string_view action) {
  const std::string reason = std::generic_category().message(errno);
  throw FileError(fmt::format("{}: cannot {}: {}.", path.string(), action, reason));
}

std::optional<system::FileLock> system::FileLock::try_lock(const std::filesystem::path& path) {
  File file = File::open(path, File::Use::create);
  if (file && file.lock(false)) return FileLock(std::move(file));
  if (file && errno == EWOULDBLOCK) return std::nullopt;
  throw_file_error(path, "lock it");
}

system::File open_for_reading(const std::filesystem::path& path) {
  system::File file = system::File::open(path);
  if (!file) throw_file_error(path, "open it");
  return file;
}

std::size_t OpenFile::size() const {
  const auto status = file_.status();
  if (!status) throw_file_error(path_, "read it");
  if (status->type != system::FileStatus::Type::regular) {
    throw FileError(fmt::format("{}: this is not a regular file.", path_.string()));
  }
  return status->size;
}

void OpenFile::read(std::size_t offset, std::span<char> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const std::ptrdiff_t got = file_.read_at(offset + done, bytes.subspan(done));
    if (got < 0) throw_file_error(path_, "read it");
    if (got == 0) {
      throw FileError(fmt::format("{}: it was cut short while it was being read.", path_.string()));
    }
    done += got;
  }
}

Buffer<char> read_file(const std::filesystem::path& path) {
  const OpenFile file(path);
  Buffer<char> bytes(file.size());
  file.read(0, bytes);
  return bytes;
}

FileWatch::FileWatch(const std::filesystem::path& path) : given_(path) {
  std::error_code error;
  absolute_ = std::filesystem::canonical(path, error);
  before_ = system::status(absolute_);
}

void FileWatch::check() const {
  const auto now = system::status(absolute_);
  if (!now || !before_ || now->identity != before_->identity) return;
  if (now->size == before_->size && now->written == before_->written) return;
  throw FileError(fmt::format(
      "{}: it was overwritten while it was in use. Start again. To replace a file that is in use, "
      "move the new one there with mv.",
      given_.string()));
}

MappedFile::MappedFile(const OpenFile& file, std::size_t offset, std::size_t size) {
  if (size == 0) return;
  const std::size_t lead = offset % system::File::kMapAlignment;
  const std::size_t length = lead + size + kSlackBytes;
  const char* start = file.file().map(offset - lead, length);
  if (start == nullptr) throw_file_error(file.path(), "map it");
  pages_ = {start, length};
  bytes_ = {pages_.data() + lead, size};
}

MappedFile::~MappedFile() {
  if (!pages_.empty()) system::File::unmap(pages_.data(), pages_.size());
}

}  // namespace bayesift
