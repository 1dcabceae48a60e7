#include "io/formats/json_values.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include "io/bytes/encoding.hpp"
#include "io/columns/names.hpp"
#include "io/columns/numbers.hpp"
#include "io/formats/json_spans.hpp"
#include "io/limits.hpp"

namespace bayesift::io {
namespace {

namespace json = simdjson::ondemand;
using simdjson::error_code;

static_assert(kJsonPadding >= simdjson::SIMDJSON_PADDING);

/// Turns values into cells. The on-demand parser keeps the spelling of numbers, but does not check
/// what it passes over, so nested values go through the other parser too.
class RecordParser {
 public:
  error_code parse(std::string_view text, Records& records) {
    records_ = &records;
    first_cell_ = records.cells.size();
    json::document document;
    if (const auto error = parser_.iterate(text, text.size() + kJsonPadding).get(document)) {
      return error;
    }
    error_code error = simdjson::INCORRECT_TYPE;
    if (text.starts_with('{')) error = add_members(document);
    if (text.starts_with('[')) error = add_items(document);
    if (text.starts_with('"')) return add_text(text);
    if (error) return error;
    return document.current_location().error() ? simdjson::SUCCESS : simdjson::TAPE_ERROR;
  }

 private:
  error_code add_members(json::document& document) {
    json::object object;
    if (const auto error = document.get_object().get(object)) return error;
    for (auto member : object) {
      std::string_view key;
      json::value value;
      if (const auto error = member.unescaped_key().get(key)) return error;
      if (const auto error = member.value().get(value)) return error;
      if (const auto error = add_value(key, value)) return error;
    }
    return simdjson::SUCCESS;
  }

  error_code add_items(json::document& document) {
    json::array array;
    if (const auto error = document.get_array().get(array)) return error;
    for (auto item : array) {
      json::value value;
      if (const auto error = item.get(value)) return error;
      const std::string key = numbered_name(records_->cells.size() - first_cell_);
      if (const auto error = add_value(key, value)) return error;
    }
    return simdjson::SUCCESS;
  }

  error_code add_text(std::string_view text) {
    std::string_view string;
    if (const auto error = check(text).get(string)) return error;
    return add("text", records_->arena.keep(string), CellType::string);
  }

  error_code add_value(std::string_view key, json::value& value) {
    const std::string_view token = trim(value.raw_json_token());
    std::string_view cell = token;
    if (token.starts_with('"')) {
      if (const auto error = value.get_string().get(cell)) return error;
      const bool is_verbatim = cell.size() + 2 == token.size();
      return add(key, is_verbatim ? token.substr(1, cell.size()) : records_->arena.keep(cell),
                 CellType::string);
    }
    if (token == "{" || token == "[") {
      std::string_view raw;
      if (const auto error = simdjson::to_json_string(value).get(raw)) return error;
      if (const auto error = check(raw).error()) return error;
      return add(key, minified(raw), CellType::json);
    }
    // Python writes a missing number as NaN.
    if (token == "null" || token == "NaN") return add(key, {}, CellType::json);
    if (token != "true" && token != "false" && !is_json_number(token)) return simdjson::TAPE_ERROR;
    return add(key, token, CellType::json);
  }

  simdjson::simdjson_result<simdjson::dom::element> check(std::string_view text) {
    if (checker_.max_depth() != kMaxJsonDepth) {
      if (const auto error = checker_.allocate(4096, kMaxJsonDepth)) return error_code{error};
    }
    return checker_.parse(text.data(), text.size(), false);
  }

  std::string_view minified(std::string_view text) {
    char* const out = records_->arena.allocate(text.size() + kJsonPadding);
    std::size_t size = 0;
    return simdjson::minify(text.data(), text.size(), out, size) ? text
                                                                 : std::string_view(out, size);
  }

  error_code add(std::string_view key, std::string_view cell, CellType type) {
    if (records_->cells.size() - first_cell_ == kMaxColumns) return simdjson::CAPACITY;
    records_->keys.push_back(records_->arena.keep(key));
    records_->cells.push_back(cell);
    records_->types.push_back(type);
    return simdjson::SUCCESS;
  }

  json::parser parser_;
  simdjson::dom::parser checker_;
  Records* records_ = nullptr;
  std::size_t first_cell_ = 0;
};

/// Parsers take many times a record's size and keep it, so a long record gets its own, and only
/// once its depth is known to be sane.
error_code parse_long(std::string_view text, Records& records) {
  try {
    end_of_value(text, 0);
  } catch (const Unreadable&) {
    return simdjson::DEPTH_ERROR;
  }
  return RecordParser().parse(text, records);
}

std::string fault_of(error_code error, std::string_view text, const std::string& encoding) {
  if (!is_utf8(text)) return encoding_fault(text, encoding);
  switch (error) {
    case simdjson::MEMALLOC:
      throw std::bad_alloc();
    case simdjson::DEPTH_ERROR:
      return fmt::format("the JSON is nested deeper than the limit of {}.", kMaxJsonDepth);
    case simdjson::CAPACITY:
      return fmt::format("the record has more than the limit of {} columns.", kMaxColumns);
    case simdjson::STRING_ERROR:
      return "a JSON string has a wrong escape, or half of a surrogate pair.";
    case simdjson::UNESCAPED_CHARS:
      return "a JSON string has a line break, tab or other control character that is not escaped.";
    case simdjson::UNCLOSED_STRING:
      return "a JSON string is never closed.";
    default:
      return "this is not a valid JSON record. Check its quotes, commas and brackets.";
  }
}

}  // namespace

void parse_json_record(std::string_view text, std::uint32_t line, const std::string& encoding,
                       Records& records) {
  thread_local RecordParser usual;
  const error_code error =
      text.size() > kMegabyte ? parse_long(text, records) : usual.parse(text, records);
  records.end_record(line, error ? records.keep_fault(fault_of(error, text, encoding)) : nullptr);
  if (!error) return;
  Record& record = records.list.back();
  record.size = 0;
  records.cells.resize(record.first_cell);
  records.keys.resize(record.first_cell);
  records.types.resize(record.first_cell);
}

std::optional<std::vector<std::string>> json_items(std::string_view text) {
  thread_local simdjson::dom::parser parser;
  simdjson::dom::array array;
  if (parser.parse(text.data(), text.size()).get(array)) return std::nullopt;
  std::vector<std::string> items;
  for (const simdjson::dom::element item : array) {
    std::string_view string;
    if (item.is_object() || item.is_array() || item.is_null()) return std::nullopt;
    items.push_back(item.get(string) ? simdjson::minify(item) : std::string(string));
  }
  return items;
}

}  // namespace bayesift::io
