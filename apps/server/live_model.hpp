#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <stop_token>
#include <thread>

#include "bayesift/model.hpp"
#include "metrics.hpp"
#include "serve.hpp"

namespace bayesift::server {

/// The last sound model that was at a path. It is a private copy, so nothing done to the file can
/// harm a request. Threads may share one.
class LiveModel {
 public:
  /// Throws if the first model cannot be loaded. Both arguments must outlive it.
  LiveModel(const ServeOptions& options, Metrics& metrics);

  Model current() const;

 private:
  /// What `stat` says of a file, such that any change to it shows. All 0 if there is none.
  using Version = std::array<std::int64_t, 5>;

  Version version_on_disk() const;
  void watch(const std::stop_token& stop);
  void reload(const Version& version);

  const ServeOptions& options_;
  Metrics& metrics_;
  /// The version that is in use or was refused, and the one last tried.
  Version settled_;
  Version tried_;
  mutable std::mutex mutex_;
  Model model_;
  std::jthread watcher_;
};

}  // namespace bayesift::server
