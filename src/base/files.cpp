#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "bayesift/errors.hpp"

namespace bayesift {
namespace {

std::size_t size_of_regular_file(const Descriptor& file, const std::filesystem::path& path) {
  struct stat status {};
  if (fstat(file.get(), &status) != 0) throw_file_error(path, "read it");
  if (!S_ISREG(status.st_mode)) {
    throw FileError(fmt::format("{}: this is not a regular file.", path.string()));
  }
  return status.st_size;
}

}  // namespace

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

Buffer<char> read_file(const std::filesystem::path& path) {
  const Descriptor file = open_for_reading(path);
  Buffer<char> bytes(size_of_regular_file(file, path));
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t got = read(file.get(), &bytes[done], bytes.size() - done);
    if (got < 0 && errno != EINTR) throw_file_error(path, "read it");
    if (got == 0) bytes.resize(done);
    if (got > 0) done += got;
  }
  return bytes;
}

void write_all(int descriptor, std::string_view bytes, const std::filesystem::path& path) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) throw_file_error(path, "write it");
    bytes.remove_prefix(written);
  }
}

MappedFile::MappedFile(const std::filesystem::path& path) {
  const Descriptor file = open_for_reading(path);
  const std::size_t size = size_of_regular_file(file, path);
  if (size == 0) return;
  const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) throw_file_error(path, "map it");
  bytes_ = {static_cast<const char*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

}  // namespace bayesift
