#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "bayesift/cells.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/report.hpp"
#include "bayesift/sheets.hpp"
#include "bayesift/unknown_values.hpp"
#include "json_response.hpp"
#include "question.hpp"
#include "routes.hpp"

namespace bayesift::server::page {

using nlohmann::json;

Response form(const ModelCall& call) {
  const Schema columns = columns_of(call.model);
  json labels;
  if (call.options.allows_corrections && can_be_corrected(call.model)) {
    for (const ClassInfo& info : call.model.classes()) labels.push_back(info.label);
  }
  return json_response(
      {{"rows", call.model.rows()},
       {"correctable_labels", labels},
       {"multi_label", call.model.options().multi_label},
       {"labels", call.model.classes().size()},
       {"text", columns.text},
       {"numeric", columns.numeric},
       {"category", columns.category},
       {"vector", std::vector(columns.vector.size != 0 ? 1 : 0, columns.vector.name)},
       {"version", std::to_string(call.version)},
       {"max_bytes", call.options.max_body}});
}

Response explain(const ModelCall& call) {
  const Question question = Question::of_one(call.request.body, call.model);
  std::vector<std::string> notes;
  for (const auto& [column, value] : unknown_values(call.model, question.rows(), 0)) {
    notes.push_back(
        fmt::format("The model has never seen “{}” as {}, so that does not count.", value, column));
  }
  return json_response({{"html", explanation_html(call.model, question.rows(), 0, HtmlForm::bare)},
                        {"notes", notes},
                        {"version", std::to_string(call.version)}});
}

Response columns(const Upload& upload, const Model* model) {
  json answer = {{"sheets", json::array()}, {"columns", json::array()}};
  try {
    answer["sheets"] = list_sheets(upload.source);
    std::vector<std::string> others;
    for (const auto& column : model ? preview_columns(upload.source, upload.input, *model)
                                    : preview_columns(upload.source, upload.input)) {
      if (!column.is_text) others.push_back(column.name);
      answer["columns"].push_back(
          {{"name", column.name}, {"samples", column.samples}, {"is_text", column.is_text}});
    }
    if (const auto labels = find_label_heading(others)) answer["label_column"] = others[*labels];
  } catch (const Error& error) {
    // The remedy may be another of the sheets.
    answer["error"] = error.what();
  }
  Response response = json_response(answer);
  if (answer.contains("error")) response.status = 400;
  return response;
}

Response report(const ModelCall& call, const Upload& upload) {
  upload.require_version(call.version);
  Reader reader = upload.reader(call.model);
  const GroupColumns by(reader, upload.split);

  PredictionReport drawing(call.model, by.options());
  const auto observe = [&](const Batch& batch, const Predictions& predictions) {
    drawing.add(batch.rows, predictions, by.cells(batch));
  };
  const std::uint64_t rows =
      write_predictions(reader, call.model, {}, {.for_summary = true}, {}, observe, call.execution);
  if (upload.format == "html") {
    return {.type = "text/html; charset=utf-8",
            .body = drawing.html({.subject = upload.name}, call.execution),
            .headers = kAttachment};
  }
  const ReportOptions options{.form = HtmlForm::bare};
  return json_response({{"rows", rows},
                        {"version", std::to_string(call.version)},
                        {"notes", reader.notes()},
                        {"html", drawing.html(options, call.execution)}});
}

Response labelled_file(const ModelCall& call, const Upload& upload) {
  upload.require_version(call.version);
  Reader reader = upload.reader(call.model);
  return download_rows(upload, call.options, [&](const Sink& sink, const OutputOptions& output) {
    write_predictions(reader, call.model, sink, {}, output, {}, call.execution);
  });
}

Response download_rows(const Upload& upload, const ServeOptions& options,
                       const std::function<void(const Sink&, const OutputOptions&)>& write) {
  const std::uint64_t most_bytes = 4 * options.max_body;
  const bool is_workbook = upload.format == "xlsx";
  Response response{
      .type = is_workbook ? "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
                          : "text/csv; charset=utf-8",
      .headers = kAttachment};
  const auto append = [&](std::string_view bytes) {
    if (response.body.size() + bytes.size() > most_bytes) {
      throw Refusal(413, fmt::format("the labelled file is longer than {:g} MB. Split the file.",
                                     most_bytes / 1e6));
    }
    response.body += bytes;
  };
  write({.write = append},
        {.format = is_workbook ? OutputFormat::xlsx : OutputFormat::csv, .bom = true});
  return response;
}

}  // namespace bayesift::server::page
