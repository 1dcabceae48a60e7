#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

#include "base/system/posix.hpp"

namespace bayesift::system {
namespace {

namespace fs = std::filesystem;

/// Holds back this thread's signals for the length of a scope, so that none ends the process there.
class SignalPause {
 public:
  SignalPause() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalPause(const SignalPause&) = delete;
  SignalPause& operator=(const SignalPause&) = delete;
  ~SignalPause() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

std::uint64_t random_number() {
  std::random_device random;
  return std::uniform_int_distribution<std::uint64_t>()(random);
}

/// A hidden name in `folder`. Whatever has it is removed at the start of the scope and at its end.
class TemporaryName {
 public:
  TemporaryName(const fs::path& folder, std::uint64_t number)
      : path_(folder / fmt::format(".bayesift-{:016x}", number)) {
    unlink(c_str());
  }
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName() {
    const int reason = errno;  // Of a failure in the scope, which is yet to be reported.
    unlink(c_str());
    errno = reason;
  }

  const char* c_str() const { return path_.c_str(); }
  File create(mode_t mode) const {
    return File(open(c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  }

 private:
  SignalPause pause_;
  fs::path path_;
};

/// Linux cannot replace a file by a nameless one, so for an instant the new file has a name of its
/// own. That depends on the target alone, so the next save removes what a SIGKILL left there. Only
/// whole files ever have it, so two saves at once can at worst make one of them fail here.
bool place_by_link(const File& file, const fs::path& target) {
  const TemporaryName name(target.parent_path(), fs::hash_value(target.filename()));
  return link_file(file, target.c_str()) ||
         (link_file(file, name.c_str()) && rename(name.c_str(), target.c_str()) == 0);
}

bool copy_bytes(const File& from, const File& to) {
  std::vector<char> bytes(1 << 20);
  for (std::uint64_t done = 0;;) {
    const std::ptrdiff_t size = from.read_at(done, bytes);
    if (size <= 0) return size == 0;
    if (!to.append({bytes.data(), static_cast<std::size_t>(size)})) return false;
    done += size;
  }
}

/// Also works on file systems, such as NFS, that cannot give a name to a file without one.
bool place_by_copy(const File& file, const fs::path& target) {
  const TemporaryName name(target.parent_path(), random_number());
  const File copy = name.create(0600);
  struct stat wanted {};
  if (!copy || fstat(descriptor_of(file), &wanted) != 0 || !copy_bytes(file, copy)) return false;
  copy_access(wanted, path_of(file), copy);
  return fsync(descriptor_of(copy)) == 0 && rename(name.c_str(), target.c_str()) == 0;
}

}  // namespace

File open_nameless(const fs::path& folder, mode_t mode) {
  File file = open_linkable(folder, mode);
  if (file || errno != EOPNOTSUPP) return file;
  return TemporaryName(folder, random_number()).create(mode);
}

bool give_name(const File& file, const fs::path& target) {
  return place_by_link(file, target) || place_by_copy(file, target);
}

bool overwrite(const File& file, const File& old) {
  const SignalPause pause;
  const off_t size = lseek(descriptor_of(file), 0, SEEK_END);
  // With its room set aside first, a full disk cannot stop the copy half way.
  return reserve_room(old, size) && copy_bytes(file, old) &&
         ftruncate(descriptor_of(old), size) == 0 && fsync(descriptor_of(old)) == 0;
}

}  // namespace bayesift::system
