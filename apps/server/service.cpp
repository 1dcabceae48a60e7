#include "service.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "bayesift/errors.hpp"
#include "routes.hpp"

namespace bayesift::server {
namespace {

/// What a route's body holds. One with none is for GET, and the others for POST.
enum class Body { none, rows, row_to_explain, correction, file };

/// An explanation is some thirty times as long as its text.
constexpr std::uint64_t kMaxRowBody = 1'000'000;

enum class Access { open, token };

struct Route {
  std::string_view path;
  Response (*answer)(const Call&);
  Body body;
  Access access;
};

constexpr std::array kRoutes = {
    Route{"/v1/predict", api::predict, Body::rows, Access::token},
    Route{"/v1/explain", api::explain, Body::row_to_explain, Access::token},
    Route{"/v1/correct", api::correct, Body::correction, Access::token},
    Route{"/v1/uncorrect", api::uncorrect, Body::correction, Access::token},
    Route{"/v1/model", api::model, Body::none, Access::token},
    Route{"/healthz", api::health, Body::none, Access::open},
    Route{"/metrics", api::metrics, Body::none, Access::token},
    Route{"/openapi.json", api::openapi, Body::none, Access::token},
    Route{"/", page::index, Body::none, Access::open},
    Route{"/page/script.js", page::script, Body::none, Access::open},
    Route{"/page/advice.js", page::script, Body::none, Access::open},
    Route{"/page/file.js", page::script, Body::none, Access::open},
    Route{"/page/parts.js", page::script, Body::none, Access::open},
    Route{"/page/row.js", page::script, Body::none, Access::open},
    Route{"/page/server.js", page::script, Body::none, Access::open},
    Route{"/page/style.css", page::style, Body::none, Access::open},
    Route{"/page/form", page::form, Body::none, Access::token},
    Route{"/page/explain", page::explain, Body::row_to_explain, Access::token},
    Route{"/page/columns", page::columns, Body::file, Access::token},
    Route{"/page/report", page::report, Body::file, Access::token},
    Route{"/page/labelled", page::labelled_file, Body::file, Access::token},
};

const Route* route_of(const Request& request) {
  const auto found = std::ranges::find(kRoutes, request.path(), &Route::path);
  return found == kRoutes.end() ? nullptr : &*found;
}

void check_method(const Route& route, std::string_view method) {
  if (method == "OPTIONS" && route.answer == api::health) return;  // HAProxy's check by default.
  if (route.body != Body::none) {
    if (method != "POST") throw Refusal(405, "this route takes POST.", "Allow: POST\r\n");
  } else if (method != "GET" && method != "HEAD") {
    throw Refusal(405, "this route takes GET.", "Allow: GET, HEAD\r\n");
  }
}

}  // namespace

std::uint64_t Service::admit(const Request& request) const {
  guard_.check_site(request);
  const Route* route = route_of(request);
  if (route == nullptr) throw Refusal(404, "there is no such route. /openapi.json lists them.");
  check_method(*route, request.method);
  if (route->access == Access::token) guard_.check_token(request);
  if (route->body == Body::correction && !options_.allows_corrections) {
    throw Refusal(403, "this server changes nothing. Start it with --allow-corrections.");
  }
  if (route->body == Body::none) return 0;
  const bool is_one_row = route->body == Body::row_to_explain || route->body == Body::correction;
  return is_one_row ? std::min(options_.max_body, kMaxRowBody) : options_.max_body;
}

Lane Service::lane(const Request& request) const {
  // Work grows with the text and the classes. A unit of it takes about a nanosecond.
  constexpr std::uint64_t kMostQuick = 500'000;
  constexpr std::uint64_t kMostMedium = 5'000'000;
  const Body body = route_of(request)->body;
  if (body == Body::file || body == Body::correction) return Lane::bulk;
  const std::uint64_t per_byte =
      (body == Body::row_to_explain ? 100 : 10) + model_.current().model.classes().size() / 4;
  const std::uint64_t work = request.body.size() * per_byte;
  return work <= kMostQuick ? Lane::quick : work <= kMostMedium ? Lane::medium : Lane::bulk;
}

Response Service::respond(const Request& request) {
  const Route& route = *route_of(request);
  try {
    const unsigned threads = lane(request) == Lane::bulk ? options_.threads : 1;
    const auto [model, version] = model_.current();
    return route.answer({request,
                         model,
                         version,
                         model_,
                         options_,
                         metrics_,
                         {.threads = threads},
                         guard_.has_token()});
  } catch (const Refusal& refusal) {
    return refusal.response();
  } catch (const Error& error) {
    // The model was checked whole and the routes that save it catch their own errors, so the fault
    // is in what was sent.
    return Refusal(400, error.what()).response();
  } catch (const std::exception& error) {
    // Its message might quote the request.
    const bool is_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    const std::string cause = is_memory ? "the server ran out of memory." : "the server failed.";
    options_.warn(fmt::format("{}: {}", route.path, cause));
    return Refusal(500, cause).response();
  }
}

void Service::on_response(const Request& request, unsigned status,
                          std::chrono::duration<double> time) {
  const Route* route = route_of(request);
  metrics_.count_response(route ? route->path : "other", status, time.count());
}

}  // namespace bayesift::server
