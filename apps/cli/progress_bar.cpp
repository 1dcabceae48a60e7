#include "cli/progress_bar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "bayesift/system.hpp"
#include "cli/layout.hpp"

namespace bayesift::cli {
namespace {

constexpr std::size_t kBarWidth = 30;
constexpr std::string_view kEraseLine = "\r\x1b[K";

std::atomic<bool> is_shown = false;

void draw(std::string_view bytes) { system::write(system::Standard::error, bytes); }

std::string describe(const Progress& progress) {
  if (progress.total == 0) {
    return fmt::format("{} {}", progress.stage,
                       progress.stage == "reading" ? bytes(progress.done) : "...");
  }
  const double share =
      std::min(1.0, static_cast<double>(progress.done) / static_cast<double>(progress.total));
  return fmt::format("{:3.0f}% {} {}", 100 * share, bar(share, kBarWidth, "░"), progress.stage);
}

}  // namespace

void ProgressBar::show(const Progress& progress) {
  const Clock::time_point now = Clock::now();
  if (now < next_) return;
  next_ = now + std::chrono::milliseconds(100);
  is_shown = true;
  draw(std::string(kEraseLine) +
       fit(describe(progress), terminal_width(system::Standard::error) - 1));
}

void ProgressBar::erase() {
  if (is_shown.exchange(false)) draw(kEraseLine);
}

}  // namespace bayesift::cli
