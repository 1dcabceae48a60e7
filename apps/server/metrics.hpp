#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "bayesift/model.hpp"

namespace bayesift::server {

/// What the server has done. Threads may share one.
class Metrics {
 public:
  std::atomic<std::int64_t> connections = 0;
  std::atomic<std::uint64_t> predictions = 0;
  std::atomic<std::uint64_t> reloads = 0;
  std::atomic<std::uint64_t> failed_reloads = 0;

  /// `route` is one of a fixed few, and outlives the metrics.
  void count_response(std::string_view route, unsigned status, double seconds);

  /// In the text format of Prometheus.
  std::string text(const Model& model) const;

 private:
  static constexpr std::array kBounds = {0.0001, 0.00025, 0.001, 0.0025, 0.01,
                                         0.025,  0.1,     0.25,  1.0,    10.0};
  struct Route {
    std::map<unsigned, std::uint64_t> statuses;
    /// The last is for times beyond every bound.
    std::array<std::uint64_t, kBounds.size() + 1> buckets{};
    double seconds = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::string_view, Route> routes_;
};

}  // namespace bayesift::server
