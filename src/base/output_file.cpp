#include "bayesift/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/nameless_file.hpp"

namespace bayesift {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kWriteBackBytes = 2 << 20;

/// The absolute path that writing to `path` would write to, even if a link there leads to no file.
/// The links must not form a loop.
fs::path follow_links(const fs::path& path) {
  std::error_code error;
  const fs::path next = fs::read_symlink(path, error);
  return error ? fs::absolute(path, error) : follow_links(path.parent_path() / next);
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
    state.file = open_nameless(state.target.parent_path(), 0666);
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
  const bool is_placed = fsync(state.file.get()) == 0 && give_name(state.file, state.target);
  if (!is_placed) throw_file_error(state.given, "write it");
  const fs::path folder = state.target.parent_path();
  const Descriptor entry(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (entry) fsync(entry.get());
}

}  // namespace bayesift
