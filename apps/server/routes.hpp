#pragma once

#include "bayesift/execution.hpp"
#include "bayesift/model.hpp"
#include "http.hpp"
#include "metrics.hpp"
#include "serve.hpp"

namespace bayesift::server {

/// What a route has to work with. The model stays the same for the whole of a request.
struct Call {
  const Request& request;
  const Model& model;
  const ServeOptions& options;
  Metrics& metrics;
  Execution execution;
  bool needs_token;
};

// Each may throw Refusal or one of the library's errors.

/// The routes that /openapi.json describes.
namespace api {
Response predict(const Call& call);
Response explain(const Call& call);
Response model(const Call& call);
Response health(const Call& call);
Response metrics(const Call& call);
Response openapi(const Call& call);
}  // namespace api

/// The page, and the routes that only its script uses. The last three take a file as their body,
/// and in their query its "name", the column to split "by" and any of the input options.
namespace page {
Response index(const Call& call);
Response script(const Call& call);
Response style(const Call& call);
/// What the model reads, for the page to ask for.
Response form(const Call& call);
Response explain(const Call& call);
Response columns(const Call& call);
Response report(const Call& call);
Response labelled_file(const Call& call);
}  // namespace page

}  // namespace bayesift::server
