#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "bayesift/execution.hpp"
#include "bindings.hpp"

namespace bayesift::python {

/// One call that a user made: its threads and memory, its progress bar and its watch for Ctrl-C. It
/// must outlive whatever keeps its `execution`.
class Run {
 public:
  /// Without `threads`, as many as $OMP_NUM_THREADS says, by which joblib and Spark share out a
  /// machine. Without `show_progress`, the bar is shown if someone seems to be watching.
  Run(std::optional<unsigned> threads, std::optional<bool> show_progress,
      const std::optional<std::string>& max_memory = {});
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  /// Release the GIL before passing this to the library.
  const Execution& execution() const { return execution_; }
  /// Shows `headline` in place of the library's stages, which would start over with each batch of a
  /// stream. An empty one brings them back.
  void announce(std::string headline);
  /// Takes the bar off the screen.
  void close();

 private:
  using Clock = std::chrono::steady_clock;

  void report(const Progress& progress);

  Execution execution_;
  std::optional<bool> show_progress_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_report_ = start_;
  std::string headline_;
  nb::object bar_;
};

}  // namespace bayesift::python
