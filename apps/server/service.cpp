#include "service.hpp"

#include <algorithm>
#include <array>

#include "page_files.hpp"
#include "routes.hpp"
#include "routing.hpp"

namespace bayesift::server {
namespace {

/// What a route's body holds. One with none is for GET, and the others for POST.
enum class Body { none, rows, row_to_explain, correction, file };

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
    Route{"/page/form", [](const Call& call) { return page::form(call); }, Body::none,
          Access::token},
    Route{"/page/explain", [](const Call& call) { return page::explain(call); },
          Body::row_to_explain, Access::token},
    Route{"/page/columns",
          [](const Call& call) { return page::columns(Upload(call.request), &call.model); },
          Body::file, Access::token},
    Route{"/page/report", [](const Call& call) { return page::report(call, Upload(call.request)); },
          Body::file, Access::token},
    Route{"/page/labelled",
          [](const Call& call) { return page::labelled_file(call, Upload(call.request)); },
          Body::file, Access::token},
};

/// It stands for every file of the page.
constexpr Route kPageFile{
    "/", [](const Call& call) { return page_file(call.request.path(), Job::serving); }, Body::none,
    Access::open};

const Route* route_of(const Request& request) {
  const auto found = std::ranges::find(kRoutes, request.path(), &Route::path);
  if (found != kRoutes.end()) return &*found;
  return is_page_file(request.path()) ? &kPageFile : nullptr;
}

}  // namespace

std::uint64_t Service::admit(const Request& request) const {
  guard_.check_site(request);
  const Route* route = route_of(request);
  if (route == nullptr) throw Refusal(404, "there is no such route. /openapi.json lists them.");
  // That is HAProxy's check by default.
  if (request.method != "OPTIONS" || route->answer != api::health) {
    require_method(request, route->body != Body::none);
  }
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
  // The model was checked whole and the routes that save it catch their own errors, so any of the
  // library's errors is the fault of what was sent.
  return answer_or_refuse(route.path, options_, [&] {
    const unsigned threads = lane(request) == Lane::bulk ? options_.threads : 1;
    const auto [model, version] = model_.current();
    return route.answer({{request, model, version, options_, {.threads = threads}},
                         model_,
                         metrics_,
                         guard_.has_token()});
  });
}

void Service::on_response(const Request& request, unsigned status,
                          std::chrono::duration<double> time) {
  const Route* route = route_of(request);
  metrics_.count_response(route ? route->path : "other", status, time.count());
}

}  // namespace bayesift::server
