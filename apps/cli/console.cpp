#include "cli/console.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "bayesift/errors.hpp"
#include "bayesift/output.hpp"

namespace bayesift::cli {
namespace {

constexpr unsigned kMostThreads = 1024;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool takes_escapes(int descriptor) {
  return isatty(descriptor) != 0 && environment("TERM") != "dumb";
}

/// On failure errno has the reason.
bool write_fully(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd room{descriptor, POLLOUT, 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool is_standard_output(const std::string& path) {
  struct stat file {};
  struct stat output {};
  return stat(path.c_str(), &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
         file.st_dev == output.st_dev && file.st_ino == output.st_ino && !S_ISCHR(file.st_mode);
}

Console::Console()
    : is_terminal_(isatty(STDOUT_FILENO) != 0),
      has_colour_(takes_escapes(STDOUT_FILENO) && environment("NO_COLOR").empty()),
      is_watched_(takes_escapes(STDERR_FILENO)) {}

OptionGroup Console::options(bool counts_rows) {
  Option quiet = flag_option("quiet", quiet_, "Print only results, warnings and errors.");
  quiet.letter = 'q';
  OptionGroup group{"General",
                    {flag_option("json", json_, "Print the result as JSON."), quiet,
                     count_option("threads", threads_, 0,
                                  "How many threads to use. Default: one a core.", kMostThreads)}};
  if (!counts_rows) return group;
  group.options.push_back(
      {"max-memory", "SIZE",
       "The memory for counting, such as 1GB; the rest goes to temporary files. Default: half of "
       "what the machine or its container allows.",
       [this](const std::string& size) { max_memory_ = parse_size("max-memory", size); }});
  return group;
}

Execution Console::execution(bool progress) {
  Execution execution{.threads = threads_, .max_memory = max_memory_};
  if (progress && is_watched_ && !quiet_) {
    execution.on_progress = [this](const Progress& stage) {
      const std::lock_guard lock(mutex_);
      bar_.show(stage);
    };
  }
  return execution;
}

void Console::print(std::string_view text) {
  const std::lock_guard lock(mutex_);
  if (is_output_taken_) return tell(text);
  tell("");
  if (!write_fully(STDOUT_FILENO, text)) {
    throw FileError(fmt::format("standard output: cannot write it: {}.", std::strerror(errno)));
  }
}

void Console::saved(const std::string& path) {
  has_saved_ = true;
  std::signal(SIGPIPE, SIG_IGN);
  is_output_taken_ = is_standard_output(path);
}

void Console::note(std::string_view line) {
  const std::lock_guard lock(mutex_);
  if (!quiet_) tell(printable(line) + '\n');
}

void Console::aside(std::string_view line) {
  if (is_watched_) return note(line);
  const std::lock_guard lock(mutex_);
  if (!quiet_) waiting_ += printable(line) + '\n';
}

void Console::warn(std::string_view line) {
  const std::lock_guard lock(mutex_);
  tell(fmt::format("bayesift: warning: {}\n", printable(line)));
}

void Console::error(std::string_view line) {
  const std::lock_guard lock(mutex_);
  waiting_.clear();
  tell(fmt::format("bayesift: {}\n", printable(line)));
}

void Console::finish() {
  const std::lock_guard lock(mutex_);
  tell("");
}

void Console::tell(std::string_view text) {
  ProgressBar::erase();
  write_fully(STDERR_FILENO, std::exchange(waiting_, {}).append(text));
}

}  // namespace bayesift::cli
