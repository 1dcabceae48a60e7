#include "question.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "bayesift/cells.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/vectors.hpp"
#include "http.hpp"

namespace bayesift::server {
namespace {

using simdjson::dom::element;

static_assert(kBodyPadding >= simdjson::SIMDJSON_PADDING);

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

std::shared_ptr<simdjson::dom::parser> new_parser() {
  auto parser = std::make_shared<simdjson::dom::parser>();
  if (parser->allocate(0, Question::kMaxDepth + 1)) throw std::bad_alloc();
  return parser;
}

/// Small bodies reuse their thread's memory; that of a large one is given back with it.
std::shared_ptr<simdjson::dom::parser> parser_for(std::string_view body) {
  thread_local const auto reused = new_parser();
  return body.size() <= 64 << 10 ? reused : new_parser();
}

/// `json` with ".0" after each whole number beyond 64 bits. Those are valid JSON, and JavaScript
/// writes 1e20 as one, but simdjson takes them only as reals.
std::string with_reals(std::string_view json) {
  std::string result;
  bool in_string = false;
  for (std::size_t at = 0, end = 0; at < json.size(); at = end) {
    in_string ^= json[at] == '"';
    end = in_string ? at + 1 + (json[at] == '\\')
                    : std::max(at + 1, json.find_first_not_of("+-.0123456789Ee", at));
    const std::string_view piece = json.substr(at, end - at);
    result += piece;
    std::int64_t whole = 0;
    const auto [stop, error] = std::from_chars(piece.data(), piece.data() + piece.size(), whole);
    if (error == std::errc::result_out_of_range && stop == piece.data() + piece.size())
      result += ".0";
  }
  return result;
}

[[noreturn]] void refuse(const std::string& message) { throw Refusal(400, message); }

double number_between(element value, double least, double most, std::string_view complaint) {
  double number = 0;
  if (value.get(number) || number < least || number > most) refuse(std::string(complaint));
  return number;
}

/// A string, a number or a truth value as a file's cell has it. That of a null is empty.
std::optional<std::string> cell_of(element value) {
  if (value.is_object() || value.is_array()) return std::nullopt;
  if (value.is_string()) return std::string(value.get_string().value());
  if (value.is_double()) return fmt::format("{}", value.get_double().value());
  return value.is_null() ? "" : simdjson::minify(value);
}

/// A column is found as in a file: by its name, in any letter case, or as a nested value.
std::optional<std::string> find_cell(simdjson::dom::object row, const std::string& name,
                                     std::optional<std::string> (*as_cell)(element)) {
  element value;
  if (!row[name].get(value)) return as_cell(value);
  if (const auto nested = nested_json(simdjson::minify(row), name)) {
    simdjson::dom::parser parser;
    return parser.parse(*nested).get(value) ? std::nullopt : as_cell(value);
  }
  std::vector<std::string> keys;
  for (const auto member : row) keys.emplace_back(member.key);
  const auto key = find_column_name(keys, name);
  return key ? as_cell(row[keys[*key]].value()) : std::nullopt;
}

}  // namespace

Schema columns_of(const Model& model) {
  Schema schema = model.schema();
  if (schema.text.empty() && !schema.has_cells()) {
    schema.text = {"text"};
  }
  return schema;
}

class Question::Parser {
 public:
  /// With `max_rows` 0, the body holds one row and no option.
  Parser(const Model& model, std::uint64_t max_rows, bool is_labelled = false)
      : model_(model), max_rows_(max_rows), is_labelled_(is_labelled) {}

  Question parse(const std::string& body) && {
    std::size_t inputs = 0;
    for (const auto [key, value] : read_object(body)) {
      if (read_input(key, value)) {
        ++inputs;
      } else if (is_labelled_ && key == "label") {
        result_.labels_.assign(1, keep(label_cell(value)));
      } else if (!read_option(key, value)) {
        refuse(fmt::format("the key \"{}\" is not known. {}", key.substr(0, 60), usage()));
      }
    }
    if (inputs != 1) refuse(fmt::format("the body must have just one input. {}", usage()));
    if (is_labelled_ && result_.labels_.empty())
      refuse(fmt::format("the body has no label. {}", usage()));
    const std::size_t ranks = std::min(result_.options_.top, model_.classes().size());
    if (result_.texts_.size() * ranks > kMaxRanks) {
      throw Refusal(
          413, fmt::format("the rows times \"top\" come to more than {}. Send fewer.", kMaxRanks));
    }
    return std::move(result_);
  }

 private:
  std::string_view usage() const {
    if (is_labelled_) return R"(Send {"text": "...", "label": "..."}, or a "row" for the text.)";
    return max_rows_ == 0 ? R"(Send {"text": "..."} or {"row": {...}}.)"
                          : R"(Send {"texts": ["..."]} or {"rows": [{...}]}, )"
                            R"(with "top", "min_confidence" and "threshold" if you like.)";
  }

  simdjson::dom::object read_object(const std::string& body) {
    const auto parser = parser_for(body);
    result_.document_ = parser;
    simdjson::dom::object object;
    auto error = parser->parse(body).get(object);
    if (error == simdjson::NUMBER_ERROR) error = parser->parse(with_reals(body)).get(object);
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error == simdjson::UTF8_ERROR) refuse("the body is not UTF-8. Encode it so.");
    if (error == simdjson::DEPTH_ERROR) {
      refuse(fmt::format("the body is nested more than {} deep. {}", kMaxDepth, usage()));
    }
    if (error) refuse(fmt::format("the body is not a valid JSON object. {}", usage()));
    return object;
  }

  bool read_input(std::string_view key, element value) {
    const bool is_list = max_rows_ != 0 && (key == "texts" || key == "rows");
    if (!is_list && key != "text" && key != "row") return false;
    const bool is_text = key.starts_with("text");
    if (!is_text) columns_ = columns_of(model_);
    if (is_text && !reads_text(model_.options().kind)) {
      refuse(
          R"(this model reads columns, not text. Send "row" or "rows"; /openapi.json has them.)");
    }
    if (const VectorColumn& vector = model_.schema().vector; is_text && vector.size != 0) {
      refuse(fmt::format(R"({}. Send "row" or "rows"; /openapi.json has them.)",
                         need_of_vectors(vector)));
    }
    const auto add = [&](element item) { is_text ? add_text(item) : add_row(item); };
    if (!is_list) {
      add(value);
      return true;
    }
    simdjson::dom::array items;
    if (value.get(items)) refuse(fmt::format("\"{}\" must be an array.", key));
    if (items.size() > max_rows_) {
      throw Refusal(413,
                    fmt::format("there are more than {} {}. Send them in parts.", max_rows_, key));
    }
    for (const element item : items) add(item);
    return true;
  }

  bool read_option(std::string_view key, element value) {
    if (max_rows_ == 0) return false;
    if (key == "top") {
      const std::string_view complaint = R"("top" must be a whole number from 0 to 1000000.)";
      const double top = number_between(value, 0, 1e6, complaint);
      if (top != std::floor(top)) refuse(std::string(complaint));
      result_.options_.top = static_cast<std::size_t>(top);
    } else if (key == "min_confidence") {
      result_.options_.min_confidence =
          number_between(value, 0, 1, R"("min_confidence" must be a number from 0 to 1.)");
    } else if (key == "threshold") {
      read_thresholds(value);
    } else {
      return false;
    }
    return true;
  }

  void read_thresholds(element value) {
    const std::string_view complaint =
        R"("threshold" must give labels of the model a number from 0 to 1, as {"spam": 0.9} does.)";
    simdjson::dom::object thresholds;
    if (value.get(thresholds)) refuse(std::string(complaint));
    for (const auto [label, least] : thresholds) {
      if (!model_.find_class(label)) {
        refuse(fmt::format("the label \"{}\" is not known. {}", label.substr(0, 60), complaint));
      }
      result_.options_.thresholds.push_back(
          {std::string(label), number_between(least, 0, 1, complaint)});
    }
  }

  std::string label_cell(element value) const {
    const bool is_multi = model_.options().multi_label;
    const auto label_of = [&](element one) {
      std::string label = spelled(cell_of(one).value_or(""));
      if (!label.empty()) return label;
      refuse(fmt::format(R"("label" must be {}.)", is_multi ? "an array of labels" : "one label"));
    };
    simdjson::dom::array items;
    if (!is_multi || value.get(items)) return label_of(value);
    std::vector<std::string> labels;
    for (const element item : items) labels.push_back(label_of(item));
    return join_labels(labels, model_.options());
  }

  void add_text(element value) {
    std::string_view text;
    if (value.get(text)) refuse(fmt::format("text {} must be a string.", row_number()));
    result_.texts_.push_back(text);
    result_.numbers_.resize(result_.numbers_.size() + model_.schema().numeric.size(), kMissing);
    result_.categories_.resize(result_.categories_.size() + model_.schema().category.size());
  }

  void add_row(element value) {
    simdjson::dom::object row;
    if (value.get(row)) refuse(fmt::format("row {} must be an object.", row_number()));
    for (const std::string& name : columns_.numeric) result_.numbers_.push_back(number(row, name));
    for (const std::string& name : columns_.category) {
      result_.categories_.push_back(keep(spelled(cell(row, name))));
    }
    std::string text;
    for (const std::string& name : columns_.text) {
      if (&name != &columns_.text.front()) text += '\n';
      text += cell(row, name);
    }
    if (columns_.vector.size != 0) add_vector(row, text);
    result_.texts_.push_back(keep(std::move(text)));
  }

  void add_vector(simdjson::dom::object row, std::string_view text) {
    const VectorColumn& column = columns_.vector;
    std::vector<float>& vectors = result_.vectors_;
    if (vectors.size() + column.size > kMaxVectorNumbers) {
      throw Refusal(413, fmt::format("the vectors have more than {} numbers. Send them in parts.",
                                     kMaxVectorNumbers));
    }
    const std::size_t first = vectors.size();
    if (simdjson::dom::array items; !row[column.name].get(items) && items.size() == column.size) {
      for (const element item : items) {
        double number = 0;
        if (item.get(number) || std::abs(number) > std::numeric_limits<float>::max()) break;
        vectors.push_back(static_cast<float>(number));
      }
      if (vectors.size() == first + column.size) return;
    }
    // Anything but the usual array is read, or refused, as a file's cell is.
    const auto found = find_cell(row, column.name, [](element value) {
      return std::optional(cell_of(value).value_or(simdjson::minify(value)));
    });
    if (!found) refuse(fmt::format("row {}: {}. Add it.", row_number(), need_of_vectors(column)));
    vectors.resize(first + column.size);
    if (const auto problem = read_vector(*found, text, column, std::span(vectors).subspan(first))) {
      refuse(fmt::format("row {}: {}", row_number(), *problem));
    }
  }

  double number(simdjson::dom::object row, const std::string& name) const {
    if (double number = 0; !row[name].get(number)) return number;
    try {
      return number_in(cell(row, name), name);
    } catch (const DataError& error) {
      refuse(fmt::format("row {}: {}", row_number(), error.what()));
    }
  }

  std::string cell(simdjson::dom::object row, const std::string& name) const {
    if (auto found = find_cell(row, name, cell_of)) return std::move(*found);
    refuse(fmt::format("row {} must have \"{}\", as a string, a number, true, false or null.",
                       row_number(), name));
  }

  std::string_view keep(std::string text) {
    return *result_.made_strings_.emplace_back(std::make_unique<std::string>(std::move(text)));
  }

  std::size_t row_number() const { return result_.texts_.size() + 1; }

  const Model& model_;
  std::uint64_t max_rows_;
  bool is_labelled_;
  Schema columns_;
  Question result_;
};

Question Question::of_one(const std::string& body, const Model& model) {
  return Parser(model, 0).parse(body);
}

Question Question::of_labelled(const std::string& body, const Model& model) {
  return Parser(model, 0, true).parse(body);
}

Question Question::of_many(const std::string& body, const Model& model, std::uint64_t max_rows) {
  return Parser(model, max_rows).parse(body);
}

}  // namespace bayesift::server
