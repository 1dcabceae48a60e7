#include "routing.hpp"

#include <fmt/core.h>

#include <new>

#include "bayesift/errors.hpp"

namespace bayesift::server {

void require_method(const Request& request, bool takes_body) {
  if (takes_body) {
    if (request.method != "POST") throw Refusal(405, "this route takes POST.", "Allow: POST\r\n");
  } else if (request.method != "GET" && request.method != "HEAD") {
    throw Refusal(405, "this route takes GET.", "Allow: GET, HEAD\r\n");
  }
}

Response answer_or_refuse(std::string_view route, const ServeOptions& options,
                          const std::function<Response()>& answer) {
  try {
    return answer();
  } catch (const Refusal& refusal) {
    return refusal.response();
  } catch (const Error& error) {
    return Refusal(400, error.what()).response();
  } catch (const std::exception& error) {
    // Its message might quote the request.
    const bool is_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    const std::string cause = is_memory ? "the server ran out of memory." : "the server failed.";
    options.warn(fmt::format("{}: {}", route, cause));
    return Refusal(500, cause).response();
  }
}

}  // namespace bayesift::server
