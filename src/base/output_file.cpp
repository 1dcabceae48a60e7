#include "bayesift/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <string>

#include "base/file_access.hpp"
#include "base/nameless_file.hpp"
#include "bayesift/errors.hpp"

namespace bayesift {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kWriteBackBytes = 2 << 20;

/// Whether `path` stands for a file that a process has open, as /proc/self/fd/1 does.
bool is_descriptor(const fs::path& path) {
  struct statfs system {};
  return statfs(path.parent_path().c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/// The absolute path that writing to `path` would write to, even if a link there leads to no file.
/// The links must not form a loop.
fs::path follow_links(const fs::path& path) {
  std::error_code error;
  fs::path absolute = fs::absolute(path, error);
  const fs::path next = fs::read_symlink(absolute, error);
  return error || is_descriptor(absolute) ? absolute : follow_links(absolute.parent_path() / next);
}

/// Our own descriptor is shared, so that the bytes go where the shell's `>` or `>>` has got to.
Descriptor open_descriptor(const fs::path& path) {
  std::error_code error;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", error)) {
    return Descriptor(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  }
  return Descriptor(fcntl(std::stoi(path.filename()), F_DUPFD_CLOEXEC, 0));
}

}  // namespace

struct OutputFile::State {
  /// Opens the file that is to take the place of the regular file at `target`.
  void open_successor() {
    file = open_nameless(target.parent_path(), 0600);
    Descriptor old(open(target.c_str(), O_PATH | O_CLOEXEC));
    if (!file || copy_access(old, file)) return;
    overwritten = Descriptor(open(target.c_str(), O_WRONLY | O_CLOEXEC));
    if (!overwritten) throw_file_error(given, "write it");
  }

  fs::path given;
  /// Empty when writing straight to a device, a pipe or a descriptor.
  fs::path target;
  Descriptor file;
  /// The file at `target`, if no new file can be given its owner.
  Descriptor overwritten;
  std::size_t written = 0;
  std::size_t written_back = 0;
};

OutputFile::OutputFile(const fs::path& path, const std::vector<fs::path>& sources)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.given = path;
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) throw_file_error(path, "write it");
  const fs::path target = follow_links(path);
  if (exists && is_descriptor(target) && !S_ISDIR(old.st_mode)) {
    state.file = open_descriptor(target);
  } else if (exists && !S_ISREG(old.st_mode)) {
    state.file = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else if (!exists) {
    state.target = target;
    state.file = open_nameless(target.parent_path(), 0666);
  } else if (access(path.c_str(), W_OK) == 0) {
    state.target = target;
    state.open_successor();
  }
  if (!state.file) throw_file_error(path, "write it");
  if (state.target.empty()) return;
  const Descriptor& result = state.overwritten ? state.overwritten : state.file;
  if (const auto source = limit_readers(result, state.target, sources)) {
    throw FileError(fmt::format(
        "{}: more people may read it than {}, and its permissions are not ours to change. Name "
        "another file.",
        path.string(), source->string()));
  }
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
  const bool is_placed = state.overwritten
                             ? overwrite(state.file, state.overwritten)
                             : fsync(state.file.get()) == 0 && give_name(state.file, state.target);
  if (!is_placed) throw_file_error(state.given, "write it");
  const fs::path folder = state.target.parent_path();
  const Descriptor entry(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (entry) fsync(entry.get());
}

}  // namespace bayesift
