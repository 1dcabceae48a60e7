#include "metrics.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "bayesift/system.hpp"

namespace bayesift::server {
namespace {

std::string heading(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP {0} {2}\n# TYPE {0} {1}\n", name, type, help);
}

std::string single(std::string_view name, std::string_view help, std::uint64_t value) {
  return fmt::format("{}{} {}\n",
                     heading(name, name.ends_with("_total") ? "counter" : "gauge", help), name,
                     value);
}

}  // namespace

void Metrics::count_response(std::string_view route, unsigned status, double seconds) {
  const std::lock_guard lock(mutex_);
  Route& counts = routes_[route];
  ++counts.statuses[status];
  ++counts.buckets[std::ranges::lower_bound(kBounds, seconds) - kBounds.begin()];
  counts.seconds += seconds;
}

std::string Metrics::text(const Model& model) const {
  constexpr std::string_view kRequests = "bayesift_requests_total";
  constexpr std::string_view kDuration = "bayesift_request_duration_seconds";
  std::string counts = heading(kRequests, "counter", "Requests answered.");
  std::string times =
      heading(kDuration, "histogram", "Time from a request's header to its answer.");
  const std::lock_guard lock(mutex_);
  for (const auto& [path, route] : routes_) {
    for (const auto& [status, count] : route.statuses) {
      counts += fmt::format("{}{{route=\"{}\",code=\"{}\"}} {}\n", kRequests, path, status, count);
    }
    std::uint64_t count = 0;
    for (std::size_t bucket = 0; bucket < route.buckets.size(); ++bucket) {
      count += route.buckets[bucket];
      const std::string bound =
          bucket < kBounds.size() ? fmt::format("{}", kBounds[bucket]) : "+Inf";
      times +=
          fmt::format("{}_bucket{{route=\"{}\",le=\"{}\"}} {}\n", kDuration, path, bound, count);
    }
    times += fmt::format("{0}_sum{{route=\"{1}\"}} {2}\n{0}_count{{route=\"{1}\"}} {3}\n",
                         kDuration, path, route.seconds, count);
  }
  return counts + times +
         single("bayesift_predictions_total", "Rows labelled by /v1/predict.", predictions) +
         single("bayesift_open_connections", "Connections open now.", connections) +
         single("bayesift_model_rows", "Rows that the model in use learned from.", model.rows()) +
         single("bayesift_model_reloads_total", "Replacements of the model put to use.", reloads) +
         single("bayesift_model_reload_failures_total", "Replacements refused.", failed_reloads) +
         single("process_resident_memory_bytes", "Resident memory.", system::resident_memory());
}

}  // namespace bayesift::server
