#include "label.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>

#include "bayesift/errors.hpp"
#include "bayesift/system.hpp"
#include "guard.hpp"
#include "label_routes.hpp"
#include "page_files.hpp"
#include "routing.hpp"
#include "transport.hpp"

namespace bayesift::server {
namespace label {
namespace {

enum class Body { none, json, file };

struct Route {
  std::string_view path;
  Response (*answer)(const Call&);
  Body body;
  /// What happens between two clicks is `medium`, so that it never waits for a final model.
  Lane lane;
};

constexpr std::array kRoutes = {
    Route{"/page/state", state, Body::none, Lane::medium},
    Route{"/page/begin", begin, Body::file, Lane::bulk},
    Route{"/page/set-aside", set_aside, Body::json, Lane::bulk},
    Route{"/page/answer", answer, Body::json, Lane::medium},
    Route{"/page/undo", undo, Body::json, Lane::medium},
    Route{"/page/labels", edit_labels, Body::json, Lane::medium},
    Route{"/page/rows", rows, Body::none, Lane::medium},
    Route{"/page/find", find, Body::none, Lane::medium},
    Route{"/page/doubts", doubts, Body::none, Lane::bulk},
    Route{"/page/progress", progress, Body::none, Lane::bulk},
    Route{"/page/form", form, Body::none, Lane::bulk},
    Route{"/page/explain", explain, Body::json, Lane::bulk},
    Route{"/page/columns", columns, Body::file, Lane::bulk},
    Route{"/page/report", report, Body::file, Lane::bulk},
    Route{"/page/labelled", labelled_file, Body::file, Lane::bulk},
    Route{"/page/model", model_file, Body::none, Lane::bulk},
};

const Route* route_of(const Request& request) {
  const auto found = std::ranges::find(kRoutes, request.path(), &Route::path);
  return found == kRoutes.end() ? nullptr : &*found;
}

class LabelService final : public Handler {
 public:
  LabelService(const ServeOptions& options, const Guard& guard, labelling::Project& project)
      : options_(options), guard_(guard), project_(project) {}

  std::uint64_t admit(const Request& request) const override {
    guard_.check_site(request);
    const Route* route = route_of(request);
    if (!route && !is_page_file(request.path())) throw Refusal(404, "there is no such route.");
    const Body body = route ? route->body : Body::none;
    require_method(request, body != Body::none);
    if (route) guard_.check_token(request);
    return body == Body::none ? 0 : body == Body::json ? kMaxRowBody : options_.max_body;
  }

  Lane lane(const Request& request) const override {
    const Route* route = route_of(request);
    return route ? route->lane : Lane::quick;
  }

  Response respond(const Request& request) override {
    const Route* route = route_of(request);
    if (!route) return page_file(request.path(), Job::labelling);
    return answer_or_refuse(route->path, options_, [&] {
      try {
        const std::shared_ptr<const labelling::Work> work = project_.work();
        return route->answer({request, project_, *work, options_, {.threads = options_.threads}});
      } catch (const FileError& error) {
        throw Refusal(500, error.what());
      }
    });
  }

  void on_response(const Request&, unsigned, std::chrono::duration<double>) override {}
  void on_connections(int) override {}

 private:
  const ServeOptions& options_;
  const Guard& guard_;
  labelling::Project& project_;
};

}  // namespace
}  // namespace label

void serve_labelling(labelling::Project& project, ServeOptions options) {
  system::survive_broken_pipes();
  options.token = labelling::random_id();
  // A browser keeps a fragment to itself, so the token reaches no log of a proxy.
  options.on_ready = [tell = options.on_ready, token = options.token](std::string_view url) {
    tell(fmt::format("{}#token={}", url, token));
  };
  const std::string address = resolve(options.host);
  const Guard guard(options, address);
  label::LabelService service(options, guard, project);
  run_transport(options, address, service);
}

}  // namespace bayesift::server
