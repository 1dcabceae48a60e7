#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "bayesift/execution.hpp"
#include "cli/progress_bar.hpp"
#include "cli/syntax.hpp"

namespace bayesift::cli {

/// Whether `path` names the file or the pipe that standard output goes to.
bool is_standard_output(const std::string& path);

/// The standard streams, and the options that every verb has. Threads may share it.
class Console {
 public:
  Console();

  /// --json, --quiet and --threads, and --max-memory for a verb that counts rows.
  OptionGroup options(bool counts_rows);
  bool json() const { return json_; }
  bool quiet() const { return quiet_; }
  /// Whether standard output is a terminal.
  bool is_terminal() const { return is_terminal_; }
  bool has_colour() const { return has_colour_; }

  /// With a progress bar, if standard error is a terminal and `progress` is true.
  Execution execution(bool progress = true);

  /// Writes `text`, as it is, to standard output. Throws FileError.
  void print(std::string_view text);

  /// Records that a model is in place at `path`. The command then succeeds even if it cannot print,
  /// since whoever sees it fail will run it again and count the rows twice. If the model went to
  /// standard output, what is printed from now on goes to standard error.
  void saved(const std::string& path);
  bool has_saved() const { return has_saved_; }

  // Each writes one line to standard error, with its control characters escaped.

  /// A note is left out under --quiet.
  void note(std::string_view line);
  /// A note that, except on a terminal, waits for a result, so that a failure logs just its error.
  void aside(std::string_view line);
  void warn(std::string_view line);
  void error(std::string_view line);

  /// Writes the asides that still wait.
  void finish();

 private:
  void tell(std::string_view text);

  bool json_ = false;
  bool quiet_ = false;
  unsigned threads_ = 0;
  std::uint64_t max_memory_ = 0;
  bool has_saved_ = false;
  bool is_output_taken_ = false;
  bool is_terminal_;
  bool has_colour_;
  bool is_watched_;
  std::mutex mutex_;
  ProgressBar bar_;
  std::string waiting_;
};

}  // namespace bayesift::cli
