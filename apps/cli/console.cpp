#include "cli/console.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "bayesift/errors.hpp"
#include "bayesift/output.hpp"
#include "bayesift/system.hpp"

namespace bayesift::cli {
namespace {

using system::Standard;

constexpr unsigned kMostThreads = 1024;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

bool is_standard_output(const std::string& path) {
  const auto file = system::status(path);
  const auto output = system::status(Standard::output);
  return file && output && file->identity == output->identity &&
         file->type != system::FileStatus::Type::device;
}

Console::Console()
    : is_terminal_(system::is_terminal(Standard::output)),
      has_colour_(system::takes_escapes(Standard::output) && environment("NO_COLOR").empty()),
      is_watched_(system::takes_escapes(Standard::error)) {}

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
  if (!system::write(Standard::output, text)) {
    throw FileError(fmt::format("standard output: cannot write it: {}.", std::strerror(errno)));
  }
}

void Console::saved(const std::string& path) {
  has_saved_ = true;
  system::survive_broken_pipes();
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
  system::write(Standard::error, std::exchange(waiting_, {}).append(text));
}

}  // namespace bayesift::cli
