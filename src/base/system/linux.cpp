// What Linux and the GNU C library add to POSIX.

#include <fcntl.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "base/strings.hpp"
#include "base/system/control_groups.hpp"
#include "base/system/posix.hpp"

namespace bayesift::system {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAccessList = "system.posix_acl_access";

/// Empty if the file has none of that name.
std::string attribute(const fs::path& path, const char* name) {
  const ssize_t size = getxattr(path.c_str(), name, nullptr, 0);
  if (size <= 0) return {};
  std::string value(size, '\0');
  return getxattr(path.c_str(), name, value.data(), value.size()) == size ? value : "";
}

}  // namespace

fs::path descriptor_folder() { return "/proc/self/fd"; }

bool is_descriptor(const fs::path& path) {
  struct statfs mounted {};
  return statfs(path.parent_path().c_str(), &mounted) == 0 && mounted.f_type == PROC_SUPER_MAGIC;
}

File open_linkable(const fs::path& folder, mode_t mode) {
  return File(open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
}

bool link_file(const File& file, const char* name) {
  return linkat(AT_FDCWD, path_of(file).c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

std::string access_list(const fs::path& path) { return attribute(path, kAccessList); }

bool copy_attributes(const fs::path& from, const File& to) {
  fremovexattr(descriptor_of(to), kAccessList);  // The folder may have handed one down.
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(std::max<ssize_t>(listxattr(from.c_str(), names.data(), names.size()), 0));
  bool has_list = true;
  for_each_piece(names, std::string_view("\0", 1), [&](std::string_view piece) {
    if (piece.empty()) return;
    const std::string name(piece);
    const std::string value = attribute(from, name.c_str());
    const bool is_set =
        fsetxattr(descriptor_of(to), name.c_str(), value.data(), value.size(), 0) == 0;
    if (name == kAccessList) has_list = is_set;
  });
  return has_list;
}

bool reserve_room(const File& file, off_t size) {
  return size == 0 || fallocate(descriptor_of(file), FALLOC_FL_KEEP_SIZE, 0, size) == 0 ||
         errno == EOPNOTSUPP;
}

void start_write_back(const File& file, off_t offset, off_t size) {
  sync_file_range(descriptor_of(file), offset, size, SYNC_FILE_RANGE_WRITE);
}

void File::widen_pipe() const { fcntl(descriptor_of(*this), F_SETPIPE_SZ, 1 << 20); }

void prefer_huge_pages(void* start, std::size_t size) { madvise(start, size, MADV_HUGEPAGE); }

// Puts the start of the heap on huge pages, and keeps what is freed for reuse. Page faults would
// otherwise take a tenth of a short training run.
void tune_heap() {
#ifdef __GLIBC__
  constexpr int kHeapBytes = 24 << 20;
  mallopt(M_MMAP_THRESHOLD, kHeapBytes + 1024);
  mallopt(M_TRIM_THRESHOLD, 2 * kHeapBytes);
  auto* block = static_cast<char*>(std::malloc(kHeapBytes));
  if (block == nullptr) return;
  const std::size_t page = getpagesize();
  prefer_huge_pages(block + (page - reinterpret_cast<std::uintptr_t>(block) % page),
                    kHeapBytes - page);
  std::free(block);
#endif
}

void trim_heap() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

const char* opener() { return "xdg-open"; }

unsigned usable_cores() {
  // Not a guarded static, whose lock a fork could copy while another thread holds it.
  static std::atomic<std::uint64_t> quota = 0;
  if (quota == 0) quota = container_cores();
  cpu_set_t set;
  const unsigned cores = sched_getaffinity(0, sizeof set, &set) == 0
                             ? CPU_COUNT(&set)
                             : std::max(1U, std::thread::hardware_concurrency());
  return std::min<std::uint64_t>(cores, quota);
}

std::uint64_t usable_memory() {
  static std::atomic<std::uint64_t> known = 0;
  if (known == 0) known = std::min(process_memory(), container_memory());
  return known;
}

std::uint64_t resident_memory() {
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

}  // namespace bayesift::system
