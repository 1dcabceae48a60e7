#include "labelling/record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>
#include <utility>

#include "bayesift/cells.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/output.hpp"
#include "bayesift/wording.hpp"

namespace bayesift::labelling {
namespace {

using nlohmann::json;

constexpr int kFormat = 1;
constexpr std::size_t kMaxNameBytes = 300;

std::string checked_name(std::string_view typed) {
  std::string name = spelled(typed);
  if (name.size() > kMaxNameBytes || printable(name) != name) {
    throw DataError("A label must be a short name, on one line. Check that these are labels.");
  }
  return name;
}

bool is_sound(const Record& record) {
  const Layout& layout = record.layout;
  const auto all_below = [](const auto& values, std::size_t limit) {
    return std::ranges::all_of(values, [&](std::size_t value) { return value < limit; });
  };
  const auto is_in_range = [&](const Answer& answer) {
    return answer.row < layout.rows &&
           all_below(answer.labels.value_or(LabelIds{}), record.names.size());
  };
  return layout.types.size() == layout.columns.size() &&
         record.earlier_names.size() <= record.names.size() &&
         all_below(layout.text_columns, layout.columns.size()) &&
         std::ranges::all_of(record.answers, is_in_range);
}

Record parse(const json& document) {
  Record record;
  const json& file = document.at("file");
  file.at("id").get_to(record.layout.id);
  file.at("name").get_to(record.layout.name);
  file.at("columns").get_to(record.layout.columns);
  file.at("types").get_to(record.layout.types);
  file.at("text_columns").get_to(record.layout.text_columns);
  file.at("rows").get_to(record.layout.rows);
  document.at("labels").get_to(record.names);
  document.at("earlier_labels").get_to(record.earlier_names);
  document.at("several").get_to(record.several);
  for (const json& entry : document.at("answers")) {
    Answer answer{entry.at("id").get<std::string>(), entry.at("row").get<Row>(), {}};
    if (!entry.at("labels").is_null()) answer.labels = entry.at("labels").get<LabelIds>();
    record.answers.push_back(std::move(answer));
  }
  return record;
}

}  // namespace

std::uint32_t Record::add_label(std::string_view typed) {
  const std::string name = checked_name(typed);
  if (name.empty()) throw DataError("A label needs a name.");
  if (const auto found = find_column_name(names, name)) return *found;
  if (names.size() == kMaxLabels) {
    throw DataError(fmt::format("There are over {} different labels. Check that these are labels.",
                                grouped(kMaxLabels)));
  }
  names.push_back(name);
  earlier_names.clear();
  return names.size() - 1;
}

void Record::rename(std::uint32_t label, std::string_view typed) {
  if (label >= names.size() || names[label].empty()) throw DataError("That label is gone.");
  const std::string old = names[label];
  std::string name = checked_name(typed);
  if (const auto other = find_column_name(names, name); other && names[*other] != old) {
    name = names[*other];
  }
  if (name == old) return;
  earlier_names = names;
  std::ranges::replace(names, old, name);
}

void Record::undo_rename() {
  if (earlier_names.empty()) throw DataError("There is no change of a label to undo.");
  std::ranges::copy(std::exchange(earlier_names, {}), names.begin());
}

std::string Record::to_json() const {
  json document = {{"format", kFormat},
                   {"file",
                    {{"id", layout.id},
                     {"name", layout.name},
                     {"columns", layout.columns},
                     {"types", layout.types},
                     {"text_columns", layout.text_columns},
                     {"rows", layout.rows}}},
                   {"labels", names},
                   {"earlier_labels", earlier_names},
                   {"several", several}};
  json& entries = document["answers"] = json::array();
  for (const Answer& answer : answers) {
    json& entry = entries.emplace_back();
    entry["id"] = answer.id;
    entry["row"] = answer.row;
    entry["labels"] = answer.labels ? json(*answer.labels) : json();
  }
  return document.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

Record Record::from_json(std::string_view text, std::string_view path) {
  const auto damage = [&] {
    return DataError(
        fmt::format("{}: it is damaged. Restore it, or start a new folder from labels.csv.", path));
  };
  try {
    const json document = json::parse(text);
    if (document == json::object()) return {};
    if (document.at("format").get<int>() > kFormat) {
      throw DataError(fmt::format("{}: a newer bayesift wrote it. Use that version.", path));
    }
    Record record = parse(document);
    if (!is_sound(record)) throw damage();
    return record;
  } catch (const json::exception&) {
    throw damage();
  }
}

std::string random_id() {
  std::random_device source;
  std::string id;
  while (id.size() < 48) id += fmt::format("{:08x}", source());
  return id;
}

}  // namespace bayesift::labelling
