#include "bayesift/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <string>

#include "base/files.hpp"
#include "base/system/posix.hpp"
#include "bayesift/errors.hpp"

namespace bayesift {
namespace {

namespace fs = std::filesystem;
using system::File;

constexpr std::size_t kWriteBackBytes = 2 << 20;

/// The absolute path that writing to `path` would write to, even if a link there leads to no file.
/// The links must not form a loop.
fs::path follow_links(const fs::path& path) {
  std::error_code error;
  fs::path absolute = fs::absolute(path, error);
  const fs::path next = fs::read_symlink(absolute, error);
  return error || system::is_descriptor(absolute) ? absolute
                                                  : follow_links(absolute.parent_path() / next);
}

/// Our own descriptor is shared, so that the bytes go where the shell's `>` or `>>` has got to.
File open_descriptor(const fs::path& path) {
  std::error_code error;
  if (!fs::equivalent(path.parent_path(), system::descriptor_folder(), error)) {
    return File(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  }
  return File(fcntl(std::stoi(path.filename()), F_DUPFD_CLOEXEC, 0));
}

}  // namespace

struct OutputFile::State {
  /// Opens the file that is to take the place of the regular file at `target`.
  void open_successor(const struct stat& old) {
    file = system::open_nameless(target.parent_path(), 0600);
    if (!file || copy_access(old, target, file)) return;
    overwritten = File(open(target.c_str(), O_WRONLY | O_CLOEXEC));
    if (!overwritten) throw_file_error(given, "write it");
  }

  fs::path given;
  /// Empty when writing straight to a device, a pipe or a descriptor.
  fs::path target;
  File file;
  /// The file at `target`, if no new file can be given its owner.
  File overwritten;
  std::size_t written = 0;
  std::size_t written_back = 0;
};

OutputFile::OutputFile(const fs::path& path, const std::vector<fs::path>& sources)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.given = path;
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && (errno != ENOENT || path.empty())) throw_file_error(path, "write it");
  const fs::path target = follow_links(path);
  if (exists && system::is_descriptor(target) && !S_ISDIR(old.st_mode)) {
    state.file = open_descriptor(target);
  } else if (exists && !S_ISREG(old.st_mode)) {
    state.file = File(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else if (!exists) {
    state.target = target;
    state.file = system::open_nameless(target.parent_path(), 0666);
  } else if (access(path.c_str(), W_OK) == 0) {
    state.target = target;
    state.open_successor(old);
  }
  if (!state.file) throw_file_error(path, "write it");
  if (state.target.empty()) return;
  const File& result = state.overwritten ? state.overwritten : state.file;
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
    // Whole aligned pieces get huge pages in the page cache, so a mapped model needs fewer TLB
    // entries.
    const std::string_view piece =
        bytes.substr(0, kWriteBackBytes - state.written % kWriteBackBytes);
    if (!state.file.append(piece)) throw_file_error(state.given, "write it");
    bytes.remove_prefix(piece.size());
    state.written += piece.size();
    // The disk works while we go on, which leaves little for the final fsync to wait for.
    const std::size_t ready = state.written / kWriteBackBytes * kWriteBackBytes;
    if (ready > state.written_back) {
      start_write_back(state.file, state.written_back, ready - state.written_back);
      state.written_back = ready;
    }
  }
}

void OutputFile::commit() {
  const State& state = *state_;
  if (state.target.empty()) return;
  const bool is_placed = state.overwritten ? overwrite(state.file, state.overwritten)
                                           : fsync(descriptor_of(state.file)) == 0 &&
                                                 give_name(state.file, state.target);
  if (!is_placed) throw_file_error(state.given, "write it");
  const fs::path folder = state.target.parent_path();
  const File entry(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (entry) fsync(descriptor_of(entry));
}

}  // namespace bayesift
