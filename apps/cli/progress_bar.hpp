#pragma once

#include <chrono>

#include "bayesift/execution.hpp"

namespace bayesift::cli {

/// One line on standard error, which must be a terminal. Short work never shows it.
class ProgressBar {
 public:
  void show(const Progress& progress);
  /// Safe to call from a signal handler.
  static void erase();

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(400);
};

}  // namespace bayesift::cli
