#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "bayesift/errors.hpp"
#include "bayesift/input.hpp"
#include "bayesift/output.hpp"
#include "bayesift/report.hpp"
#include "bayesift/sheets.hpp"
#include "bayesift/unknown_values.hpp"
#include "embedded/advice_js.hpp"
#include "embedded/file_js.hpp"
#include "embedded/index_html.hpp"
#include "embedded/parts_js.hpp"
#include "embedded/row_js.hpp"
#include "embedded/script_js.hpp"
#include "embedded/server_js.hpp"
#include "embedded/style_css.hpp"
#include "question.hpp"
#include "routes.hpp"

namespace bayesift::server::page {
namespace {

using nlohmann::json;

Response json_response(const json& document) {
  return {.body = document.dump(-1, ' ', false, json::error_handler_t::replace)};
}

/// The file in a request's body, and how its query says to read it.
struct Upload {
  Source source;
  InputOptions input;
  SummaryOptions split;
  std::string format;
  std::string version;

  explicit Upload(const Request& request) : source{"the file", request.body} {
    const auto specs = input_option_specs();
    const auto split_specs = summary_option_specs();
    for (const auto& [name, value] : request.query()) {
      const auto split_spec =
          std::ranges::find(split_specs, name, &OptionSpec<SummaryOptions>::name);
      const auto spec = std::ranges::find(specs, name, &OptionSpec<InputOptions>::name);
      // A column's name may hold anything, so each comes whole and is not parsed as a list.
      if (std::vector<std::string>* columns = columns_called(name)) {
        columns->push_back(value);
      } else if (spec != specs.end()) {
        spec->set(input, value);
      } else if (name == "name" || name == "as" || name == "version") {
        (name == "name" ? source.path : name == "as" ? format : version) = value;
      } else if (split_spec != split_specs.end()) {
        split_spec->set(split, value);
      } else {
        throw Refusal(400, fmt::format("the query's \"{}\" is not an input option.", name));
      }
    }
  }

  std::vector<std::string>* columns_called(std::string_view role) {
    if (role == "text") return &input.text_columns;
    if (role == "numeric") return &input.numeric_columns;
    if (role == "category") return &input.category_columns;
    return role == "by" ? &split.by : nullptr;
  }

  Reader reader(const Model& model) const { return Reader::for_predicting({source}, input, model); }
};

}  // namespace

Response index(const Call&) {
  return {
      .type = "text/html; charset=utf-8",
      .body = embedded::index_html,
      .headers =
          "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
          "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
          "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types drawing\r\n"};
}

Response script(const Call& call) {
  static const std::map<std::string_view, const char*> modules = {
      {"/page/advice.js", embedded::advice_js}, {"/page/file.js", embedded::file_js},
      {"/page/parts.js", embedded::parts_js},   {"/page/row.js", embedded::row_js},
      {"/page/script.js", embedded::script_js}, {"/page/server.js", embedded::server_js}};
  return {.type = "text/javascript; charset=utf-8", .body = modules.at(call.request.path())};
}

Response style(const Call&) {
  return {.type = "text/css; charset=utf-8",
          .body = std::string(report_style_sheet()) + embedded::style_css};
}

Response form(const Call& call) {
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

Response explain(const Call& call) {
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

Response columns(const Call& call) {
  const Upload upload(call.request);
  json answer = {{"sheets", json::array()}, {"columns", json::array()}};
  try {
    answer["sheets"] = list_sheets(upload.source);
    for (const auto& column : preview_columns(upload.source, upload.input, call.model)) {
      answer["columns"].push_back(
          {{"name", column.name}, {"samples", column.samples}, {"is_text", column.is_text}});
    }
  } catch (const Error& error) {
    // The remedy may be another of the sheets.
    answer["error"] = error.what();
  }
  Response response = json_response(answer);
  if (answer.contains("error")) response.status = 400;
  return response;
}

Response report(const Call& call) {
  const Upload upload(call.request);
  Reader reader = upload.reader(call.model);
  const GroupColumns by(reader, upload.split);

  PredictionReport drawing(call.model, by.options());
  const auto observe = [&](const Batch& batch, const Predictions& predictions) {
    drawing.add(batch.rows, predictions, by.cells(batch));
  };
  const std::uint64_t rows =
      write_predictions(reader, call.model, {}, {.for_summary = true}, {}, observe, call.execution);
  const ReportOptions options{.form = HtmlForm::bare};
  return json_response({{"rows", rows},
                        {"version", std::to_string(call.version)},
                        {"notes", reader.notes()},
                        {"html", drawing.html(options, call.execution)}});
}

Response labelled_file(const Call& call) {
  const std::uint64_t most_bytes = 4 * call.options.max_body;
  const Upload upload(call.request);
  if (!upload.version.empty() && upload.version != std::to_string(call.version)) {
    throw Refusal(409, "the model has changed since the report. Make that again.");
  }
  Reader reader = upload.reader(call.model);
  const bool is_workbook = upload.format == "xlsx";
  Response response{
      .type = is_workbook ? "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
                          : "text/csv; charset=utf-8",
      .headers = "Content-Disposition: attachment\r\n"};
  const auto write = [&](std::string_view bytes) {
    if (response.body.size() + bytes.size() > most_bytes) {
      throw Refusal(413, fmt::format("the labelled file is longer than {:g} MB. Split the file.",
                                     most_bytes / 1e6));
    }
    response.body += bytes;
  };
  write_predictions(reader, call.model, {.write = write}, {},
                    {.format = is_workbook ? OutputFormat::xlsx : OutputFormat::csv, .bom = true},
                    {}, call.execution);
  return response;
}

}  // namespace bayesift::server::page
