// For macOS and any other POSIX system. A saved file is written twice, since a file without a name
// cannot be given one, and access control lists are neither read nor passed on.

#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <thread>

#include "base/system/posix.hpp"

namespace bayesift::system {

std::filesystem::path descriptor_folder() { return "/dev/fd"; }

bool is_descriptor(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::equivalent(path.parent_path(), descriptor_folder(), error);
}

File open_linkable(const std::filesystem::path&, mode_t) {
  errno = EOPNOTSUPP;
  return File();
}

bool link_file(const File&, const char*) { return false; }
std::string access_list(const std::filesystem::path&) { return {}; }
bool copy_attributes(const std::filesystem::path&, const File&) { return true; }
bool reserve_room(const File&, off_t) { return true; }

void start_write_back(const File&, off_t, off_t) {}
void File::widen_pipe() const {}
void prefer_huge_pages(void*, std::size_t) {}
void tune_heap() {}
void trim_heap() {}

const char* opener() { return "open"; }

unsigned usable_cores() { return std::max(1U, std::thread::hardware_concurrency()); }

std::uint64_t usable_memory() { return process_memory(); }

// The peak, in the bytes that macOS counts it in.
std::uint64_t resident_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

}  // namespace bayesift::system
