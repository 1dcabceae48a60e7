#pragma once

#include "bayesift/execution.hpp"
#include "bayesift/model.hpp"
#include "http.hpp"
#include "live_model.hpp"
#include "metrics.hpp"
#include "serve.hpp"

namespace bayesift::server {

/// What a route has to work with. The model stays the same for the whole of a request.
struct Call {
  const Request& request;
  const Model& model;
  std::uint64_t version;
  LiveModel& live_model;
  const ServeOptions& options;
  Metrics& metrics;
  Execution execution;
  bool needs_token;
};

/// Only a full model of a kind that tunes itself keeps corrections.
bool can_be_corrected(const Model& model);

// Each may throw Refusal or one of the library's errors.

/// The routes that /openapi.json describes.
namespace api {
Response predict(const Call& call);
Response explain(const Call& call);
Response correct(const Call& call);
Response uncorrect(const Call& call);
Response model(const Call& call);
Response health(const Call& call);
Response metrics(const Call& call);
Response openapi(const Call& call);
}  // namespace api

/// The page, and the routes that only its script uses. The last three take a file as their body,
/// and in their query its "name", the "text", "numeric" and "category" columns and those to split
/// "by", each as often as needed, and any of the input and summary options.
namespace page {
Response index(const Call& call);
/// Any of the page's modules, by the request's path.
Response script(const Call& call);
Response style(const Call& call);
/// What the model reads, for the page to ask for.
Response form(const Call& call);
Response explain(const Call& call);
Response columns(const Call& call);
Response report(const Call& call);
/// Its query may ask for the rows "as" xlsx, and refuses them with 409 unless the model is of the
/// "version" that a report named.
Response labelled_file(const Call& call);
}  // namespace page

}  // namespace bayesift::server
