#include <fmt/core.h>

#include "bayesift/errors.hpp"
#include "bayesift/output.hpp"
#include "bayesift/trainer.hpp"
#include "question.hpp"
#include "routes.hpp"

namespace bayesift::server {
namespace {

/// Saves and serves the model that `change` makes with the request's row, and answers for that row.
template <class Change>
Response change_model(const Call& call, Change change) {
  const Question question = Question::of_labelled(call.request.body, call.model);
  const auto cannot_save = [&](const Error& error) {
    call.options.warn(error.what());
    return Refusal(500,
                   "the change could not be saved, and nothing has changed. The log says why.");
  };
  try {
    const Model changed = call.live_model.update([&](const Model& model) {
      Trainer trainer(model, call.execution);
      return change(trainer, question.rows());
    });
    Response response{.body = "{"};
    const Predictions answers = changed.predict(question.rows());
    append_json_members(response.body, changed, answers[0], false);
    response.body += "}\n";
    return response;
  } catch (const FileError& error) {
    throw cannot_save(error);
  } catch (const ModelError& error) {
    throw cannot_save(error);
  }
}

}  // namespace

bool can_be_corrected(const Model& model) {
  return model.has_counts() && tunes_itself(model.options().kind);
}

Response api::correct(const Call& call) {
  return change_model(call, [](Trainer& trainer, const Rows& row) {
    trainer.correct(row);
    return trainer.finish();
  });
}

Response api::uncorrect(const Call& call) {
  return change_model(call, [](Trainer& trainer, const Rows& row) {
    const auto refusal = [] { return Refusal(409, "the model has no such correction to undo."); };
    trainer.forget(row);
    try {
      Model changed = trainer.finish();
      // Forgetting would also take out a row that the model was trained on.
      if (trainer.changes().undone == 0) throw refusal();
      return changed;
    } catch (const DataError&) {
      throw refusal();
    }
  });
}

}  // namespace bayesift::server
