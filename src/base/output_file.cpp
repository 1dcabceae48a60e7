#include "bayesift/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <random>

#include "base/files.hpp"

namespace bayesift {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kWriteBackBytes = 2 << 20;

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

/// The absolute path that writing to `path` would write to, even if a link there leads to no file.
/// The links must not form a loop.
fs::path follow_links(const fs::path& path) {
  std::error_code error;
  const fs::path next = fs::read_symlink(path, error);
  return error ? fs::absolute(path, error) : follow_links(path.parent_path() / next);
}

Descriptor open_nameless(const fs::path& folder) {
  Descriptor file(open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666));
  if (file || errno != EOPNOTSUPP) return file;
  return TemporaryName(folder, random_number()).create(0666);
}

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

/// Also works on file systems, such as NFS, that cannot give a name to a file without one.
bool place_by_copy(const Descriptor& file, const fs::path& target) {
  const TemporaryName name(target.parent_path(), random_number());
  const Descriptor copy = name.create(0600);
  struct stat status {};
  if (!copy || fstat(file.get(), &status) != 0) return false;
  for (off_t done = 0; done < status.st_size;) {
    if (sendfile(copy.get(), file.get(), &done, status.st_size - done) <= 0) return false;
  }
  fchmod(copy.get(), status.st_mode);
  return fsync(copy.get()) == 0 && rename(name.c_str(), target.c_str()) == 0;
}

}  // namespace

struct OutputFile::State {
  fs::path given;
  /// Empty when writing straight to a device or a pipe.
  fs::path target;
  Descriptor file;
  std::size_t written = 0;
  std::size_t written_back = 0;
};

OutputFile::OutputFile(const fs::path& path) : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.given = path;
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    state.file = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else if (exists ? access(path.c_str(), W_OK) == 0 : errno == ENOENT) {
    state.target = follow_links(path);
    state.file = open_nameless(state.target.parent_path());
    if (state.file && exists) fchmod(state.file.get(), old.st_mode);
  }
  if (!state.file) throw_file_error(path, "write it");
}

OutputFile::OutputFile(OutputFile&&) noexcept = default;
OutputFile& OutputFile::operator=(OutputFile&&) noexcept = default;
OutputFile::~OutputFile() = default;

void OutputFile::write(std::string_view bytes) {
  State& state = *state_;
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, kWriteBackBytes);
    write_all(state.file.get(), piece, state.given);
    bytes.remove_prefix(piece.size());
    state.written += piece.size();
    // The disk works while we go on, which leaves little for the final fsync to wait for.
    const std::size_t ready = state.written / kWriteBackBytes * kWriteBackBytes;
    if (ready > state.written_back) {
      sync_file_range(state.file.get(), state.written_back, ready - state.written_back,
                      SYNC_FILE_RANGE_WRITE);
      state.written_back = ready;
    }
  }
}

void OutputFile::commit() {
  const State& state = *state_;
  if (state.target.empty()) return;
  const bool is_placed = fsync(state.file.get()) == 0 && (place_by_link(state.file, state.target) ||
                                                          place_by_copy(state.file, state.target));
  if (!is_placed) throw_file_error(state.given, "write it");
  const fs::path folder = state.target.parent_path();
  const Descriptor entry(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (entry) fsync(entry.get());
}

}  // namespace bayesift
