#pragma once

#include <array>
#include <cstdint>
#include <functional>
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

  struct Snapshot {
    Model model;
    /// Another for each model that is served, also by another run of the server.
    std::uint64_t version;
  };
  Snapshot current() const;

  /// Saves what `change` makes of the model in the file, and serves that before it returns.
  /// Changes take turns, with those of other processes too.
  Model update(const std::function<Model(const Model&)>& change);

 private:
  /// What the system says of a file, such that any change to it shows. All 0 if there is none.
  using Version = std::array<std::uint64_t, 4>;

  Version version_on_disk() const;
  static Snapshot snapshot_of(Model model, const Version& version);
  void watch(const std::stop_token& stop);
  void reload_if_changed();

  const ServeOptions& options_;
  Metrics& metrics_;
  /// Held while the file is loaded, and for the next two.
  std::mutex reloading_;
  /// The version that is in use or was refused, and the one last tried.
  Version settled_;
  Version tried_;
  mutable std::mutex mutex_;
  Snapshot current_;
  std::jthread watcher_;
};

}  // namespace bayesift::server
