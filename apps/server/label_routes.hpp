#pragma once

#include "bayesift/execution.hpp"
#include "http.hpp"
#include "labelling/project.hpp"
#include "serve.hpp"

/// The routes of `label`, which only its page uses. Each may throw Refusal or one of the library's
/// errors.
namespace bayesift::server::label {

struct Call {
  const Request& request;
  labelling::Project& project;
  /// As it was when the request came.
  const labelling::Work& work;
  const ServeOptions& options;
  Execution execution;
};

/// The file, its labels and how far the work has come.
Response state(const Call& call);

// These answer as `state` does, once the change is on the disk. The body of each but the first is
// JSON, whose "file" is the id of the rows that the page is showing.

/// Takes an Upload.
Response begin(const Call& call);
Response set_aside(const Call& call);
/// "id", "row" and "labels", which is null to skip the row.
Response answer(const Call& call);
/// The "id" of an answer.
Response undo(const Call& call);
/// One of "add", with names; "rename", with a label and a "name"; "undo"; and "several".
Response edit_labels(const Call& call);

/// Each "row" of the query, and as many "more" as it says.
Response rows(const Call& call);
/// The rows with the query's "words".
Response find(const Call& call);
Response doubts(const Call& call);
Response progress(const Call& call);

// These are the routes of `page`, with the final model.

Response form(const Call& call);
Response explain(const Call& call);
Response columns(const Call& call);
Response report(const Call& call);
Response labelled_file(const Call& call);
/// The query may ask for it "as" compact.
Response model_file(const Call& call);

}  // namespace bayesift::server::label
