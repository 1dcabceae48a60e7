#include "label_routes.hpp"

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "bayesift/errors.hpp"
#include "bayesift/report.hpp"
#include "json_response.hpp"
#include "upload.hpp"

namespace bayesift::server::label {
namespace {

using namespace labelling;
using nlohmann::json;

constexpr std::size_t kMostRowsAsked = 20;
constexpr std::size_t kMostFound = 1000;
constexpr std::size_t kMostBytesShown = 20'000;

json labels_json(const Work& work) {
  const std::vector<std::string>& names = work.record().names;
  std::vector<std::size_t> counts(names.size());
  for (const Row row : work.labelled()) {
    for (const std::uint32_t id : work.labels(row)) ++counts[id];
  }
  json labels = json::array();
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (name->empty() || std::find(names.begin(), name, *name) != name) continue;
    const std::size_t id = name - names.begin();
    labels.push_back({{"id", id}, {"name", *name}, {"rows", counts[id]}});
  }
  return labels;
}

json state_json(const Call& call) {
  const std::shared_ptr<const Work> work = call.project.work();
  const Record& record = work->record();
  json latest;
  if (!record.answers.empty()) {
    latest = {{"id", record.answers.back().id}, {"row", record.answers.back().row}};
  }
  const auto is_skipped = [&](Row row) { return work->status(row) == Status::skipped; };
  std::error_code ignored;
  return {{"file", record.layout.id},
          {"name", record.layout.name},
          {"folder", std::filesystem::absolute(call.project.folder().path(), ignored).string()},
          {"max_bytes", call.options.max_body},
          {"rows", work->table().order.size()},
          {"labelled", work->labelled().size()},
          {"from_file", work->from_file()},
          {"skipped", std::ranges::count_if(work->table().order, is_skipped)},
          {"labels", labels_json(*work)},
          {"several", record.several},
          {"can_undo_rename", !record.earlier_names.empty()},
          {"latest", latest}};
}

json body_of(const Call& call) {
  // The page sends nothing deeper than a list in an object.
  const auto check_depth = [](int depth, json::parse_event_t, const json&) {
    if (depth > 2) throw Refusal(400, "the body is nested too deeply.");
    return true;
  };
  json body = json::parse(call.request.body, check_depth, false);
  if (!body.is_object()) throw Refusal(400, "the body is not a JSON object.");
  return body;
}

void require_same_file(const json& body, const Record& record) {
  if (record.layout.rows > 0 && body.contains("file") && body["file"] == record.layout.id) return;
  throw Refusal(409, "Another file is being labelled now. Reload the page.");
}

Response change(const Call& call,
                const std::function<void(const json& body, Record&, const Work&)>& edit) {
  const json body = body_of(call);
  try {
    call.project.change([&](Record& record, const Work& work) {
      require_same_file(body, record);
      edit(body, record, work);
    });
  } catch (const json::exception&) {
    throw Refusal(400, "the body lacks a key, or has a value of the wrong type.");
  }
  return state(call);
}

std::uint32_t index_below(const json& value, std::size_t limit) {
  if (value.is_number_unsigned() && value.get<std::uint64_t>() < limit) return value;
  throw Refusal(400, "a number is out of range.");
}

LabelIds labels_in(const json& list, const Record& record) {
  LabelIds ids;
  for (const json& value : list.get_ref<const json::array_t&>()) {
    ids.push_back(index_below(value, record.names.size()));
    if (record.names[ids.back()].empty()) throw Refusal(409, "That label has been removed.");
  }
  if (!record.several && ids.size() != 1) throw Refusal(409, "A row takes one label now.");
  return ids;
}

void allow_several(bool several, Record& record, const Work& work) {
  const auto has_several = [&](Row row) { return work.labels(row).size() > 1; };
  if (!several && std::ranges::any_of(work.labelled(), has_several)) {
    throw DataError("Some rows have several labels. Give each of them one first.");
  }
  record.several = several;
}

json offer_json(const Work& work, const Learner& learner, Offer offer) {
  const std::string_view text = work.table().text(offer.row);
  json shown = {{"row", offer.row}, {"is_check", offer.is_check}};
  if (work.is_labelled(offer.row)) {
    shown["labels"] = work.labels(offer.row);
  } else if (learner.model && !offer.is_check) {
    const Rows one = {.texts = {&text, 1}};
    const Predictions predictions = learner.model->predict(one);
    json& guess = shown["guess"] = json::array();
    const std::vector<std::string>& names = work.record().names;
    for (const Guess& chosen : predictions[0].chosen) {
      const std::string& name = learner.model->classes()[chosen.class_index].label;
      guess.push_back(std::ranges::find(names, name) - names.begin());
    }
    shown["html"] = explanation_html(*learner.model, one, 0, HtmlForm::bare);
    return shown;
  }
  shown["text"] =
      std::string(text.substr(0, kMostBytesShown)) + (text.size() > kMostBytesShown ? " …" : "");
  return shown;
}

json proportion_json(const Proportion& one) {
  return {{"share", one.share}, {"rows", one.rows}, {"low", one.low}, {"high", one.high}};
}

}  // namespace

Response state(const Call& call) { return json_response(state_json(call)); }

Response begin(const Call& call) {
  const Upload upload(call.request);
  const Import import = import_rows(upload.source, upload.input, upload.labels);
  if (call.work.record().layout.rows > 0) {
    throw Refusal(409, "A file is being labelled here already. Reload the page.");
  }
  call.project.begin(import);
  json answer = state_json(call);
  answer["notes"] = import.notes;
  return json_response(answer);
}

Response set_aside(const Call& call) {
  require_same_file(body_of(call), call.work.record());
  const std::string aside = call.project.set_aside();
  json answer = state_json(call);
  answer["notes"] = json::array({"The earlier work is kept in the folder “" + aside + "”."});
  return json_response(answer);
}

Response answer(const Call& call) {
  return change(call, [](const json& body, Record& record, const Work&) {
    Answer given{body.at("id").get<std::string>().substr(0, 64),
                 index_below(body.at("row"), record.layout.rows),
                 {}};
    if (std::ranges::find(record.answers, given.id, &Answer::id) != record.answers.end()) return;
    if (!body.at("labels").is_null()) given.labels = labels_in(body.at("labels"), record);
    record.answers.push_back(std::move(given));
  });
}

Response undo(const Call& call) {
  return change(call, [](const json& body, Record& record, const Work&) {
    const std::string id = body.at("id");
    std::erase_if(record.answers, [&](const Answer& one) { return one.id == id; });
  });
}

Response edit_labels(const Call& call) {
  return change(call, [](const json& body, Record& record, const Work& work) {
    if (body.contains("add")) {
      for (const json& name : body["add"]) record.add_label(name.get<std::string>());
    } else if (body.contains("rename")) {
      record.rename(index_below(body["rename"], kMaxLabels), body.at("name").get<std::string>());
    } else if (body.contains("undo")) {
      record.undo_rename();
    } else {
      allow_several(body.at("several").get<bool>(), record, work);
    }
  });
}

Response rows(const Call& call) {
  std::vector<Row> named;
  std::size_t more = 0;
  for (const auto& [name, value] : call.request.query()) {
    const json number = json::parse(value.substr(0, 20), nullptr, false);
    if (name == "row") named.push_back(index_below(number, call.work.record().layout.rows));
    if (name == "more") more = index_below(number, kMostRowsAsked + 1);
  }
  if (named.size() > kMostRowsAsked) throw Refusal(400, "too many rows are asked for.");
  const Learner learner = call.project.learner(call.work);
  json shown = json::array();
  for (const Offer offer : offer_rows(call.work, learner, named, more)) {
    shown.push_back(offer_json(call.work, learner, offer));
  }
  return json_response({{"file", call.work.record().layout.id}, {"rows", shown}});
}

Response find(const Call& call) {
  const auto query = call.request.query();
  if (query.size() != 1 || query[0].first != "words") throw Refusal(400, "give the words alone.");
  const std::vector<Row> found = find_rows(call.work, query[0].second);
  json listed = json::array();
  for (const Row row : std::span(found).first(std::min(found.size(), kMostFound))) {
    listed.push_back({{"row", row}});
  }
  return json_response({{"rows", listed}, {"count", found.size()}});
}

Response doubts(const Call& call) {
  json listed = json::array();
  for (const auto& [row, suggested] : find_doubts(call.work, call.execution)) {
    listed.push_back({{"row", row}, {"suggested", suggested}});
  }
  return json_response({{"rows", listed}, {"count", listed.size()}});
}

Response progress(const Call& call) {
  const std::optional<Assessment> assessment = call.project.assessment(call.work);
  json answer = {{"checks", call.work.sample().size()}, {"checks_needed", kFewestRowsToAssess}};
  if (!assessment) return json_response(answer);
  answer["is_on_file_labels"] = assessment->is_on_file_labels;
  answer["accuracy"] = proportion_json(assessment->accuracy);
  answer["baseline"] = assessment->baseline;
  for (const auto& [label, recall, share] : assessment->labels) {
    answer["recalls"].push_back(
        {{"name", label}, {"recall", proportion_json(recall)}, {"share", proportion_json(share)}});
  }
  if (const auto& trend = assessment->trend) {
    answer["trend"] = {{"gain", trend->gain},
                       {"changed", trend->changed},
                       {"more_will_help", trend->more_will_help}};
  }
  return json_response(answer);
}

}  // namespace bayesift::server::label
