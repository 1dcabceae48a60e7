#include "serve.hpp"

#include "bayesift/errors.hpp"
#include "bayesift/output_file.hpp"
#include "bayesift/system.hpp"
#include "guard.hpp"
#include "live_model.hpp"
#include "metrics.hpp"
#include "routes.hpp"
#include "service.hpp"
#include "transport.hpp"

namespace bayesift::server {

void serve(const ServeOptions& options) {
  // A log that nobody reads any more is no reason to stop serving.
  system::survive_broken_pipes();
  const std::string address = resolve(options.host);
  const Guard guard(options, address);
  Metrics metrics;
  LiveModel model(options, metrics);
  if (options.allows_corrections) {
    if (!can_be_corrected(model.current().model)) {
      throw UsageError(
          "--allow-corrections needs a full model of --kind auto or nbsvm. Train one, or drop the "
          "option.");
    }
    const OutputFile checked(options.model);
  }
  Service service(options, guard, model, metrics);
  run_transport(options, address, service);
}

}  // namespace bayesift::server
