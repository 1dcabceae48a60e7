#pragma once

#include <chrono>

#include "bayesift/execution.hpp"

namespace bayesift::cli {

/// One line on standard error, which must be a terminal. Short work never shows it.
class ProgressBar {
 public:
  void show(const Progress& progress);
  /// Takes the bar off the screen. A signal handler may call it.
  static void erase();

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(400);
};

}  // namespace bayesift::cli
