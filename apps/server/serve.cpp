#include "serve.hpp"

#include <csignal>

#include "guard.hpp"
#include "live_model.hpp"
#include "metrics.hpp"
#include "service.hpp"
#include "transport.hpp"

namespace bayesift::server {

void serve(const ServeOptions& options) {
  // A log that nobody reads any more is no reason to stop serving.
  std::signal(SIGPIPE, SIG_IGN);
  const std::string address = resolve(options.host);
  const Guard guard(options, address);
  Metrics metrics;
  LiveModel model(options, metrics);
  Service service(options, guard, model, metrics);
  run_transport(options, address, service);
}

}  // namespace bayesift::server
