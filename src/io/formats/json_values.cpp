#include "io/formats/json_values.hpp"

#include <fmt/core.h>
#include <simdjson.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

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

/// What JSON has for a word that is a value; nothing if it is none. Python writes a missing number
/// as NaN, and has words for the infinite ones.
std::string_view as_json(std::string_view word) {
  if (word == "NaN") return "null";
  if (word == "Infinity") return R"("Infinity")";
  if (word == "-Infinity") return R"("-Infinity")";
  return word == "null" || word == "true" || word == "false" || is_json_number(word) ? word : "";
}

/// Checks a nested value, which simdjson's on-demand parser only passes over, and copies it without
/// white space. Its other parser would refuse NaN, and integers past 64 bits.
class NestedCopier {
 public:
  NestedCopier(std::string_view text, Arena& arena)
      : text_(text), copy_(arena.allocate(text.size() + text.size() / 3)), out_(copy_) {}

  error_code copy_value(std::size_t depth = 0) {
    const char first = peek();
    if (first == '"') return copy_string();
    if (first != '{' && first != '[') return copy_word();
    if (depth == kMaxJsonDepth) return simdjson::DEPTH_ERROR;
    const char close = first == '{' ? '}' : ']';
    take(first);
    if (take(close)) return simdjson::SUCCESS;
    do {
      if (first == '{' && (peek() != '"' || copy_string() || !take(':')))
        return simdjson::TAPE_ERROR;
      if (const auto error = copy_value(depth + 1)) return error;
    } while (take(','));
    return take(close) ? simdjson::SUCCESS : simdjson::TAPE_ERROR;
  }

  std::string_view copy() const { return {copy_, out_}; }

 private:
  char peek() {
    while (at_ < text_.size() && text_[at_] > '\0' && text_[at_] <= ' ') ++at_;
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool take(char sign) {
    if (peek() != sign) return false;
    *out_++ = text_[at_++];
    return true;
  }

  error_code copy_string() {
    const std::size_t end = end_of_string(text_, at_);
    if (end == text_.npos) return simdjson::UNCLOSED_STRING;
    const std::string_view string = text_.substr(at_, end - at_);
    for (auto at = string.find('\\'); at != string.npos; at = string.find('\\', at + 2)) {
      const bool is_code =
          string[at + 1] == 'u' && skip(string.substr(at + 2, 4), 0, "0123456789abcdefABCDEF") == 4;
      if (!is_code && std::string_view("\"\\/bfnrt").find(string[at + 1]) == string.npos)
        return simdjson::STRING_ERROR;
    }
    out_ = std::ranges::copy(string, out_).out;
    at_ = end;
    return simdjson::SUCCESS;
  }

  error_code copy_word() {
    const std::size_t end = std::min(end_of_value(text_, at_), text_.size());
    const std::string_view word = as_json(trim(text_.substr(at_, end - at_)));
    out_ = std::ranges::copy(word, out_).out;
    at_ = end;
    return word.empty() ? simdjson::TAPE_ERROR : simdjson::SUCCESS;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  char* copy_;
  char* out_;
};

/// Turns values into cells. The on-demand parser keeps the spelling of numbers.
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
    if (text.starts_with('"')) return add_text(document, text);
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

  error_code add_text(json::document& document, std::string_view text) {
    std::string_view string;
    if (const auto error = document.get_string().get(string)) return error;
    if (end_of_string(text, 0) != text.size()) return simdjson::TAPE_ERROR;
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
      if (const auto error = copy_nested(raw, cell)) return error;
      return add(key, cell, CellType::json);
    }
    cell = as_json(token);
    if (cell.empty()) return simdjson::TAPE_ERROR;
    if (cell.starts_with('"')) return add(key, token, CellType::string);
    return add(key, cell == "null" ? "" : cell, CellType::json);
  }

  /// Short values, such as lists of labels, come again and again.
  error_code copy_nested(std::string_view raw, std::string_view& copy) {
    const std::uint64_t hash =
        raw.size() > kLongestRecent ? 0 : XXH3_64bits(raw.data(), raw.size());
    Copied& recent = recent_[hash % recent_.size()];
    if (recent.raw == raw) {
      copy = records_->arena.keep(recent.copy);
      return simdjson::SUCCESS;
    }
    NestedCopier copier(raw, records_->arena);
    if (const auto error = copier.copy_value()) return error;
    copy = copier.copy();
    if (hash != 0 && std::exchange(recent.last_missed, hash) == hash) {
      recent.raw = raw;
      recent.copy = copy;
    }
    return simdjson::SUCCESS;
  }

  error_code add(std::string_view key, std::string_view cell, CellType type) {
    if (records_->cells.size() - first_cell_ == kMaxColumns) return simdjson::CAPACITY;
    records_->keys.push_back(records_->arena.keep(key));
    records_->cells.push_back(cell);
    records_->types.push_back(type);
    return simdjson::SUCCESS;
  }

  struct Copied {
    std::string raw;
    std::string copy;
    /// A value is kept only when it comes a second time.
    std::uint64_t last_missed = 0;
  };
  static constexpr std::size_t kLongestRecent = 1024;

  json::parser parser_;
  std::vector<Copied> recent_ = std::vector<Copied>(512);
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

}  // namespace bayesift::io
