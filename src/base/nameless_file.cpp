#include "base/nameless_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <random>

#include "base/file_access.hpp"

namespace bayesift {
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
  Descriptor create(mode_t mode) const {
    return Descriptor(open(c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  }

 private:
  SignalPause pause_;
  fs::path path_;
};

/// Linux cannot replace a file by a nameless one, so for an instant the new file has a name of its
/// own. That depends on the target alone, so the next save removes what a SIGKILL left there. Only
/// whole files ever have it, so two saves at once can at worst make one of them fail here.
bool place_by_link(const Descriptor& file, const fs::path& target) {
  const auto link_at = [self = fmt::format("/proc/self/fd/{}", file.get())](const char* name) {
    return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
  };
  const TemporaryName name(target.parent_path(), fs::hash_value(target.filename()));
  return link_at(target.c_str()) ||
         (link_at(name.c_str()) && rename(name.c_str(), target.c_str()) == 0);
}

bool copy_bytes(const Descriptor& from, const Descriptor& to) {
  struct stat status {};
  if (fstat(from.get(), &status) != 0) return false;
  for (off_t done = 0; done < status.st_size;) {
    if (sendfile(to.get(), from.get(), &done, status.st_size - done) <= 0) return false;
  }
  return true;
}

/// Also works on file systems, such as NFS, that cannot give a name to a file without one.
bool place_by_copy(const Descriptor& file, const fs::path& target) {
  const TemporaryName name(target.parent_path(), random_number());
  const Descriptor copy = name.create(0600);
  if (!copy || !copy_bytes(file, copy)) return false;
  copy_access(file, copy);
  return fsync(copy.get()) == 0 && rename(name.c_str(), target.c_str()) == 0;
}

}  // namespace

Descriptor open_nameless(const fs::path& folder, mode_t mode) {
  Descriptor file(open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
  if (file || errno != EOPNOTSUPP) return file;
  return TemporaryName(folder, random_number()).create(mode);
}

bool give_name(const Descriptor& file, const fs::path& target) {
  return place_by_link(file, target) || place_by_copy(file, target);
}

bool overwrite(const Descriptor& file, const Descriptor& old) {
  const SignalPause pause;
  const off_t size = lseek(file.get(), 0, SEEK_END);
  // With its room set aside first, a full disk cannot stop the copy half way.
  const bool has_room =
      size == 0 || fallocate(old.get(), FALLOC_FL_KEEP_SIZE, 0, size) == 0 || errno == EOPNOTSUPP;
  return has_room && copy_bytes(file, old) && ftruncate(old.get(), size) == 0 &&
         fsync(old.get()) == 0;
}

}  // namespace bayesift
