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
  /// 0 means every core that the process may use. No thread outlives the call that starts it, and
  /// a call made from inside one of the library's parallel callbacks starts none.
  unsigned threads = 0;

  /// Called often during long work, on the calling thread alone. It may throw to stop the work.
  std::function<void(const Progress&)> on_progress = {};
};

}  // namespace bayesift
