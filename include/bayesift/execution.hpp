#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace bayesift {

/// How far a stage of long work has come. `total` is 0 when it is not known.
struct Progress {
  std::string_view stage;
  std::uint64_t done = 0;
  std::uint64_t total = 0;
};

/// How a call may use the machine. Nothing here changes a result.
struct Execution {
  /// 0 means every core that the process may use, but at most one for each 32 MB of memory_limit().
  /// No thread outlives the call that starts it, and a call made from inside one of the library's
  /// parallel callbacks starts none.
  unsigned threads = 0;

  /// Called often during long work, on the calling thread alone. It may throw to stop the work.
  std::function<void(const Progress&)> on_progress = {};

  /// The bytes that counting may hold; the rest goes to private temporary files in $TMPDIR, or else
  /// /var/tmp. 0 means half of what the machine, its container or `ulimit` allows.
  std::uint64_t max_memory = 0;

  /// `threads` and `max_memory`, with a 0 worked out.
  unsigned thread_limit() const;
  std::uint64_t memory_limit() const;
};

}  // namespace bayesift
