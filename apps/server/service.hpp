#pragma once

#include "guard.hpp"
#include "http.hpp"
#include "live_model.hpp"
#include "metrics.hpp"
#include "serve.hpp"

namespace bayesift::server {

/// Finds each request's route, guards it, and turns its errors into answers.
class Service final : public Handler {
 public:
  /// The arguments must outlive it.
  Service(const ServeOptions& options, const Guard& guard, LiveModel& model, Metrics& metrics)
      : options_(options), guard_(guard), model_(model), metrics_(metrics) {}

  std::uint64_t admit(const Request& request) const override;
  Lane lane(const Request& request) const override;
  Response respond(const Request& request) override;
  void on_response(const Request& request, unsigned status,
                   std::chrono::duration<double> time) override;
  void on_connections(int change) override { metrics_.connections += change; }

 private:
  const ServeOptions& options_;
  const Guard& guard_;
  LiveModel& model_;
  Metrics& metrics_;
};

}  // namespace bayesift::server
