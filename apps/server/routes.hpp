#pragma once

#include <cstdint>
#include <functional>

#include "bayesift/execution.hpp"
#include "bayesift/model.hpp"
#include "bayesift/output.hpp"
#include "http.hpp"
#include "live_model.hpp"
#include "metrics.hpp"
#include "serve.hpp"
#include "upload.hpp"

namespace bayesift::server {

/// What a route that only reads a model has to work with. The model stays the same for the whole of
/// a request.
struct ModelCall {
  const Request& request;
  const Model& model;
  std::uint64_t version;
  const ServeOptions& options;
  Execution execution;
};

/// What a route of `serve` has to work with.
struct Call : ModelCall {
  LiveModel& live_model;
  Metrics& metrics;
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

/// The routes that only the page's script uses, in `serve` and in `label`.
namespace page {
/// What the model reads, for the page to ask for.
Response form(const ModelCall& call);
Response explain(const ModelCall& call);
/// `model` is null if there is none yet.
Response columns(const Upload& upload, const Model* model);
/// Its query may ask for it "as" html, a page to keep.
Response report(const ModelCall& call, const Upload& upload);
/// Its query may ask for the rows "as" xlsx.
Response labelled_file(const ModelCall& call, const Upload& upload);

/// A download of the rows that `write` writes, in the format that `upload` asks for.
Response download_rows(const Upload& upload, const ServeOptions& options,
                       const std::function<void(const Sink&, const OutputOptions&)>& write);
}  // namespace page

}  // namespace bayesift::server
