#include "io/labels/label_parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "bayesift/cells.hpp"
#include "bayesift/output.hpp"
#include "io/columns/names.hpp"
#include "io/columns/numbers.hpp"
#include "io/formats/json_paths.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

constexpr std::size_t kLongestKnownCell = 4096;
constexpr std::array<std::string_view, 7> kYes = {"1", "true", "yes", "y", "t", "x", "✓"};
constexpr std::array<std::string_view, 6> kNo = {"", "0", "false", "no", "n", "f"};
constexpr std::array<std::string_view, 19> kFormulaErrors = {
    "#N/A",     "#DIV/0!",    "#NAME?",    "#NULL!",    "#NUM!",        "#REF!",  "#VALUE!",
    "#SPILL!",  "#CALC!",     "#FIELD!",   "#BLOCKED!", "#CONNECT!",    "#BUSY!", "#UNKNOWN!",
    "#PYTHON!", "#EXTERNAL!", "#TIMEOUT!", "#ERROR!",   "#GETTING_DATA"};

/// Whether `cell` is one of Excel's errors, or one of LibreOffice's such as "Err:502".
bool is_formula_error(std::string_view cell) {
  if (cell.starts_with('#')) return std::ranges::count(kFormulaErrors, cell) > 0;
  return cell.size() == 7 && cell.starts_with("Err:5") && is_json_number(cell.substr(4));
}

/// A model that was given its labels as strings may spell one in any of the ways that `spelled`
/// makes one of.
std::optional<std::string_view> as_the_model_has_it(std::string_view label, std::string_view one,
                                                    const Model& model) {
  const bool is_number = is_json_number(one);
  if (!is_number && one != "true" && one != "false") return std::nullopt;
  std::vector<std::string> ways = {std::string(label), std::string(one)};
  if (one == "true") ways.insert(ways.end(), {"True", "TRUE"});
  if (one == "false") ways.insert(ways.end(), {"False", "FALSE"});
  if (is_number) ways.push_back(std::string(one) + ".0");
  for (const std::string& way : ways) {
    if (const auto index = model.find_class(way)) return model.classes()[*index].label;
  }
  return std::nullopt;
}

bool is_bit(const List::Item& item) {
  return item.value == "0" || item.value == "1" ||
         (!item.is_quoted && !item.value.empty() && parse_mark(item.value));
}

bool is_interval(std::string_view cell) {
  return (cell.starts_with('(') && cell.ends_with(']')) ||
         (cell.starts_with('[') && cell.ends_with(')'));
}

/// The path in `cell` that is likeliest to be the label's, for a message.
std::string likely_path(std::string_view cell) {
  const std::vector<std::string> paths = nested_paths(cell);
  if (paths.empty()) return "0";
  return printable(shortened(*std::ranges::max_element(paths, {}, label_hint), 120));
}

/// [1, 0, 0] cannot be a list of the labels 1 and 0, but [1, 0] is one if the model has others.
std::size_t count_positions(const std::vector<List>& lists, const Request& request) {
  std::map<std::size_t, std::size_t> counts;
  for (const List& list : lists) {
    if (!list.has_keys && !list.has_bare_words && std::ranges::all_of(list.items, is_bit))
      ++counts[list.items.size()];
  }
  const bool has_others = request.model && request.model->classes().size() > 2;
  for (const auto& [size, count] : counts) {
    if (size > 2 ? 2 * count >= lists.size() : size == 2 && count == lists.size() && !has_others)
      return size;
  }
  return 0;
}

}  // namespace

std::optional<bool> parse_mark(std::string_view cell) {
  if (cell == "0" || cell == "1") return cell == "1";
  if (cell.size() > 32) return std::nullopt;
  const std::string word = fold_case(spelled(cell));
  if (std::ranges::count(kYes, word) > 0) return true;
  return std::ranges::count(kNo, word) > 0 ? std::optional(false) : std::nullopt;
}

LabelForm find_label_form(std::span<const Cells> columns, std::vector<std::string> names,
                          const Request& request) {
  std::size_t filled = 0;
  std::size_t words = 0;
  bool has_intervals = false;
  std::vector<List> lists;
  Arena arena;
  for (const Cells column : columns) {
    for (std::string_view cell : column) {
      if (cell = trim(cell); cell.empty()) continue;
      ++filled;
      if (!names.empty() && !parse_mark(cell) && !is_json_number(cell)) ++words;
      has_intervals |= is_interval(cell);
      if (auto list = parse_list(cell, arena)) lists.push_back(std::move(*list));
    }
  }
  if (!names.empty() && 2 * words <= filled) return {.names = std::move(names)};
  const auto is_long = [](const List& list) { return list.items.size() > 1; };
  const bool are_lists = request.options.multi_label || std::ranges::any_of(lists, is_long);
  return {.may_have_lists = !request.input.whole_labels && !has_intervals,
          .has_bare_lists = lists.size() == filled && are_lists,
          .positions = count_positions(lists, request)};
}

bool may_be_labels(Cells cells) {
  Arena arena;
  const auto is_empty = [](std::string_view cell) { return cell == "{}" || cell == "[]"; };
  const auto is_mark = [](const List::Item& item) {
    return item.key.empty() || parse_mark(item.value);
  };
  const auto is_something_else = [&](std::string_view cell) {
    if (!has_nested_values(cell)) return false;
    const auto list = parse_list(cell, arena);
    return !list || !std::ranges::all_of(list->items, is_mark);
  };
  return !std::ranges::all_of(cells, is_empty) &&
         4 * std::ranges::count_if(cells, is_something_else) < std::ssize(cells);
}

LabelParser::Problem LabelParser::parse(Cells cells) {
  labels_.clear();
  arena_.clear();
  is_marked_ = false;
  is_plain_ = cells.size() == 1 && !form_.is_spaced;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const std::string_view cell = trim(cells[column]);
    Problem problem =
        form_.names.empty() ? add_cell(cell) : add_if_marked(cell, form_.names[column]);
    if (problem) return problem;
  }
  if (labels_.size() > 1) {
    std::ranges::sort(labels_);
    labels_.erase(std::unique(labels_.begin(), labels_.end()), labels_.end());
  }
  return {};
}

LabelParser::Problem LabelParser::add_cell(std::string_view cell) {
  if (form_.is_spaced) {
    for_each_piece(cell, " ", [&](std::string_view label) { add(label); });
    return {};
  }
  if (is_formula_error(cell) && !request_.input.whole_labels) {
    return fmt::format("the label {} is a formula's error. Correct it, or add --skip-bad-rows.",
                       cell);
  }
  if (form_.may_have_lists) {
    const auto list = parse_list(cell, arena_);
    const bool is_list =
        list ? !list->has_bare_words || form_.has_bare_lists
             : has_nested_values(cell) || cell.starts_with("[[") || cell.starts_with("[{");
    if (is_list && !(request_.model && request_.model->find_class(cell))) {
      if (list) return add_list(*list, cell);
      return fmt::format(
          "the label {} is neither a value nor a list of values. Name a value inside it, as in "
          "--label-column COLUMN.{}.",
          in_quotes(cell), likely_path(cell));
    }
  }
  if (!request_.options.multi_label) {
    add(cell);
    return {};
  }
  for_each_piece(cell, request_.options.label_separator,
                 [&](std::string_view label) { add(label); });
  return {};
}

LabelParser::Problem LabelParser::add_list(const List& list, std::string_view cell) {
  is_plain_ = false;
  const bool is_vector = form_.positions > 0 && !list.has_keys;
  if (is_vector && list.items.size() != form_.positions) {
    return fmt::format("the list {} has {}, where those before it have {}, one for each label.",
                       in_quotes(cell), counted(list.items.size(), "value"), form_.positions);
  }
  for (std::size_t position = 0; position < list.items.size(); ++position) {
    const List::Item& item = list.items[position];
    if (list.has_keys && item.is_quoted && !parse_mark(item.value)) {
      return fmt::format(
          "the label {} is not a dictionary of 0 and 1. Name a value inside it, as in "
          "--label-column COLUMN.{}.",
          in_quotes(cell), likely_path(cell));
    }
    if (is_vector || list.has_keys) {
      if (Problem problem =
              add_if_marked(item.value, is_vector ? std::to_string(position) : item.key))
        return problem;
    } else if (!item.is_quoted && is_json_number(item.value) &&
               spelled(item.value).find('.') != std::string::npos) {
      return fmt::format("the list {} looks like scores. Round each to 0 or 1.", in_quotes(cell));
    } else {
      add(item.value);
    }
  }
  return {};
}

LabelParser::Problem LabelParser::add_if_marked(std::string_view mark, std::string_view label) {
  is_plain_ = false;
  is_marked_ = true;
  const auto applies = parse_mark(mark);
  if (applies == true) add(label);
  if (applies) return {};
  return fmt::format("{} for the label {} is neither 0 nor 1. Correct it, or add --skip-bad-rows.",
                     in_quotes(mark), in_quotes(label));
}

void LabelParser::add(std::string_view label) {
  if (!is_blank(label)) labels_.push_back(label_as_read(label, request_));
}

std::string label_as_read(std::string_view label, const Request& request) {
  label = trim(label);
  std::string room;
  const std::string_view one = spelled(label, room);
  const auto known = request.model ? as_the_model_has_it(label, one, *request.model) : std::nullopt;
  const bool keeps_case =
      request.options.keep_label_case && !request.model && (one == "true" || one == "false");
  return std::string(known.value_or(keeps_case ? label : one));
}

std::string LabelParser::joined() const { return join_labels(labels_, request_.options); }

bool is_known_label(std::string_view cell, const Request& request) {
  if (!request.model || cell.size() > kLongestKnownCell) return false;
  const Cells cells(&cell, 1);
  const LabelForm form = find_label_form({&cells, 1}, {}, request);
  LabelParser parser(form, request);
  const auto is_known = [&](const std::string& label) {
    return request.model->find_class(label).has_value();
  };
  return !parser.parse(cells) && std::ranges::any_of(parser.labels(), is_known);
}

}  // namespace bayesift::io
