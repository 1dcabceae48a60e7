// The routes of `label` that use its final model.

#include <optional>
#include <utility>

#include "bayesift/compact.hpp"
#include "label_routes.hpp"
#include "labelling/export.hpp"
#include "routes.hpp"

namespace bayesift::server::label {
namespace {

Model final_model(const Call& call) {
  std::optional<Model> model = call.project.final_model(call.work);
  if (!model) throw Refusal(404, "There is no model yet. It needs rows of two different labels.");
  return std::move(*model);
}

ModelCall with(const Model& model, const Call& call) {
  return {call.request, model, call.work.version(), call.options, call.execution};
}

Upload upload_of(const Call& call) {
  Upload upload(call.request);
  if (upload.is_own) {
    upload.source = {call.project.folder().file(labelling::kRowsFile).string()};
    upload.input = labelling::rows_input(call.work.record().layout);
  }
  return upload;
}

}  // namespace

Response form(const Call& call) { return page::form(with(final_model(call), call)); }

Response explain(const Call& call) { return page::explain(with(final_model(call), call)); }

Response columns(const Call& call) {
  const std::optional<Model> model = call.project.final_model(call.work);
  return page::columns(upload_of(call), model ? &*model : nullptr);
}

Response report(const Call& call) {
  Upload upload = upload_of(call);
  upload.split.no_estimate = labelling::caution_on_shares(call.work, upload.is_own);
  return page::report(with(final_model(call), call), upload);
}

Response labelled_file(const Call& call) {
  const Upload upload = upload_of(call);
  const Model model = final_model(call);
  if (!upload.is_own) return page::labelled_file(with(model, call), upload);
  upload.require_version(call.work.version());
  return page::download_rows(upload, call.options, [&](const Sink& sink, const auto& output) {
    write_all_rows(call.project.folder(), call.work, model, sink, output, call.execution);
  });
}

Response model_file(const Call& call) {
  Model model = final_model(call);
  if (Upload(call.request).format == "compact") model = compact(model, {}, call.execution);
  return {.type = "application/octet-stream", .body = model.to_bytes(), .headers = kAttachment};
}

}  // namespace bayesift::server::label
