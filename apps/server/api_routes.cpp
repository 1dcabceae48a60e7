#include <nlohmann/json.hpp>
#include <utility>

#include "bayesift/output.hpp"
#include "bayesift/unknown_values.hpp"
#include "embedded/openapi_json.hpp"
#include "json/json.hpp"
#include "question.hpp"
#include "routes.hpp"

namespace bayesift::server::api {
namespace {

using Json = nlohmann::ordered_json;

void describe_columns(Json& row, const Schema& columns) {
  const auto describe = [&](const std::vector<std::string>& names, const Json& types) {
    for (const std::string& name : names) {
      row["properties"][name] = {{"type", types}};
      row["required"].push_back(name);
    }
  };
  describe(columns.text, Json::array({"string", "null"}));
  describe(columns.numeric, Json::array({"number", "null"}));
  describe(columns.category, Json::array({"string", "number", "null"}));
  if (const VectorColumn& vector = columns.vector; vector.size != 0) {
    describe({vector.name}, "array");
    row["properties"][vector.name].update(
        {{"items", {{"type", "number"}}}, {"minItems", vector.size}, {"maxItems", vector.size}});
  }
}

/// Ends an answer, with the member "unknown" if the rows have values that the model never saw.
void end_answer(std::string& out, const Model& model, const Rows& rows) {
  bool has_any = false;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const auto& [column, value] : unknown_values(model, rows, row)) {
      out += std::exchange(has_any, true) ? "," : R"(,"unknown":[)";
      out += R"({"index":)" + std::to_string(row) + R"(,"column":)";
      append_json_string(out, column);
      out += R"(,"value":)";
      append_json_string(out, value);
      out += '}';
    }
  }
  out += has_any ? "]}\n" : "}\n";
}

/// For a model that reads none, or none without a vector.
void leave_out_texts(Json& content) {
  content.erase("example");
  Json& schema = content["schema"];
  schema["properties"].erase("text");
  schema["properties"].erase("texts");
  Json& inputs = schema["oneOf"];
  inputs.erase(inputs.begin() + inputs.size() / 2, inputs.end());
}

}  // namespace

Response predict(const Call& call) {
  const Question question =
      Question::of_many(call.request.body, call.model, call.options.max_batch);
  const Predictions predictions =
      call.model.predict(question.rows(), question.options(), call.execution);
  Response response{.body = R"({"predictions":[)"};
  for (std::size_t row = 0; row < predictions.size(); ++row) {
    response.body += row == 0 ? "{" : ",{";
    append_json_members(response.body, call.model, predictions[row], question.options().top > 0);
    response.body += '}';
  }
  response.body += ']';
  end_answer(response.body, call.model, question.rows());
  call.metrics.predictions += predictions.size();
  return response;
}

Response explain(const Call& call) {
  const Question question = Question::of_one(call.request.body, call.model);
  std::string body = explanation_json(call.model, call.model.explain(question.rows()));
  body.resize(body.rfind('}'));
  end_answer(body, call.model, question.rows());
  return {.body = std::move(body)};
}

Response model(const Call& call) { return {.body = model_json(call.model)}; }

Response health(const Call&) { return {.body = "{\"status\":\"ok\"}\n"}; }

Response metrics(const Call& call) {
  return {.type = "text/plain; version=0.0.4; charset=utf-8",
          .body = call.metrics.text(call.model)};
}

Response openapi(const Call& call) {
  Json document = Json::parse(embedded::openapi_json);
  describe_columns(document["components"]["schemas"]["Row"], columns_of(call.model));
  if (call.needs_token) document["security"] = {{{"token", Json::array()}}};
  for (const char* path : {"/v1/predict", "/v1/explain"}) {
    Json& content = document["paths"][path]["post"]["requestBody"]["content"]["application/json"];
    if (!reads_text(call.model.options().kind) || call.model.schema().vector.size != 0)
      leave_out_texts(content);
  }
  if (!call.options.allows_corrections) {
    for (const char* path : {"/v1/correct", "/v1/uncorrect"}) document["paths"].erase(path);
  }
  Json& body = document["paths"]["/v1/predict"]["post"]["requestBody"];
  for (Json& property : body["content"]["application/json"]["schema"]["properties"]) {
    if (property.contains("items")) property["maxItems"] = call.options.max_batch;
  }
  Json& threshold = body["content"]["application/json"]["schema"]["properties"]["threshold"];
  // An object of this kind finds a key by a linear search, so the labels are appended directly.
  auto& labels = (threshold["properties"] = Json::object()).get_ref<Json::object_t&>();
  for (const ClassInfo& info : call.model.classes()) {
    labels.emplace_back(info.label, Json{{"$ref", "#/components/schemas/Probability"}});
  }
  return {.body = document.dump(2, ' ', false, Json::error_handler_t::replace)};
}

}  // namespace bayesift::server::api
