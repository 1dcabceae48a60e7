#include "io/columns/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/strings.hpp"
#include "base/word_lists.hpp"
#include "bayesift/errors.hpp"
#include "io/messages.hpp"
#include "io/row_filter.hpp"

namespace bayesift::io {
namespace {

constexpr std::size_t kLongestName = 256;

/// The words that say what a column holds, with spaces between them.
struct RoleWords {
  std::string_view certain;
  std::string_view usual;
  std::string_view weak;
};

constexpr RoleWords kTextWords = {
    "text texts",
    "review reviews sentence sentences message messages comment comments content body tweet tweets "
    "document doc utterance question query description feedback sms email post phrase article "
    "abstract complaint narrative texte texto testo tekst kommentar commentaire comentario 文本 "
    "内容 评论 текст",
    "title headline subject summary input"};
constexpr RoleWords kLabelWords = {
    "label labels",
    "class classes target category categories sentiment intent topic tag tags polarity emotion "
    "genre spam rating stars species klasse kategorie classe catégorie categoria categoría "
    "etiqueta 标签 类别",
    "y type score outcome"};
constexpr std::string_view kThings =
    "product item name brand model customer user author company shop store city address file";
constexpr std::string_view kIds = "id ids index idx uuid guid key";

/// Returns "text" for "Review Text", "review_text" and "reviewText".
std::string last_word(std::string_view name) {
  if (name.size() > kLongestName) return {};
  name = trim(name);
  std::size_t begin = name.find_last_of(" _-.") + 1;
  for (std::size_t index = begin + 1; index < name.size(); ++index) {
    const bool is_hump = name[index - 1] >= 'a' && name[index - 1] <= 'z' && name[index] >= 'A' &&
                         name[index] <= 'Z';
    if (is_hump) begin = index;
  }
  return fold_case(name.substr(begin));
}

Hint hint(std::string_view name, const RoleWords& words) {
  if (name.size() > kLongestName) return Hint::none;
  const std::string whole = fold_case(trim(name));
  if (is_among(whole, words.certain)) return Hint::certain;
  const std::string last = last_word(name);
  if (is_among(whole, words.usual) || is_among(last, words.certain) || is_among(last, words.usual))
    return Hint::usual;
  return is_among(last, words.weak) ? Hint::weak : Hint::none;
}

std::optional<std::size_t> as_number(std::string_view text) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

void add_names(std::vector<std::string>& names, std::span<const std::string> more) {
  const auto add = [&](std::string_view name) {
    name = trim(name);
    if (!name.empty() && !as_number(name)) names.emplace_back(name);
  };
  for (const std::string& name : more) {
    add(name);
    if (name.find(',') != std::string::npos) for_each_piece(name, ",", add);
  }
}

/// Of the columns that hold a text, a number, a category or a vector.
std::vector<std::string> input_names(const Request& request) {
  std::vector<std::string> names;
  const InputOptions& input = request.input;
  const Schema schema = request.schema.value_or(Schema{});
  for (const auto* more : {&input.text_columns, &input.numeric_columns, &input.category_columns,
                           &schema.text, &schema.numeric, &schema.category})
    add_names(names, *more);
  add_names(names, std::vector{input.vector_column, schema.vector.name});
  if (request.schema && std::ranges::all_of(schema.text, is_numbered_name))
    names.emplace_back("text");
  return names;
}

std::vector<std::string> folded_and_sorted(std::vector<std::string> names) {
  for (std::string& name : names) name = fold_case(name);
  std::ranges::sort(names);
  return names;
}

}  // namespace

Hint text_hint(std::string_view name) { return hint(name, kTextWords); }
Hint label_hint(std::string_view name) { return hint(name, kLabelWords); }
bool is_id_name(std::string_view name) { return is_among(last_word(name), kIds); }
bool is_thing_name(std::string_view name) { return is_among(last_word(name), kThings); }

bool is_pandas_index(std::span<const std::string> names, std::size_t column) {
  const bool is_nameless =
      column == 0 && names.size() > 1 && is_numbered_name(names[0]) && !is_numbered_name(names[1]);
  return is_nameless || names[column] == "Unnamed: 0" ||
         names[column].starts_with("__index_level_");
}

bool is_answer_name(std::string_view name) {
  return name == "prediction" || name.starts_with("suggested");
}

std::string numbered_name(std::size_t index) { return "column" + std::to_string(index + 1); }

bool is_numbered_name(std::string_view name) {
  return name.starts_with("column") && as_number(name.substr(6));
}

std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view name) {
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, fold_case(trim(name)), fold_case);
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

std::optional<std::size_t> find_name_or_number(std::span<const std::string> names,
                                               std::string_view wanted) {
  if (const auto named = find_name(names, wanted)) return named;
  const auto number = as_number(trim(wanted));
  if (!number || *number == 0 || *number > names.size()) return std::nullopt;
  return *number - 1;
}

std::size_t find_column(std::span<const std::string> names, std::string_view wanted,
                        std::string_view option) {
  if (const auto column = find_name_or_number(names, wanted)) return *column;
  if (wanted.find(',') != wanted.npos) {
    throw UsageError(
        fmt::format("--{} takes one column.{}", option,
                    option == "label-column" ? " Name several with --label-columns." : ""));
  }
  throw UsageError(fmt::format("there is no column {} for --{}. The columns are {}.",
                               in_quotes(wanted), option, listed(names)));
}

std::vector<std::size_t> find_columns(std::span<const std::string> names,
                                      std::span<const std::string> wanted,
                                      std::string_view option) {
  std::vector<std::size_t> columns;
  const auto add = [&](std::string_view item) {
    const std::size_t column = find_column(names, item, option);
    if (std::ranges::find(columns, column) == columns.end()) columns.push_back(column);
  };
  for (const std::string& item : wanted) {
    if (find_name(names, item)) {
      add(item);
    } else {
      for_each_piece(item, ",", add);
    }
  }
  return columns;
}

std::vector<std::string> sought_names(const Request& request) {
  std::vector<std::string> names = input_names(request);
  const InputOptions& input = request.input;
  add_names(names, std::vector{input.label_column, input.weight_column});
  add_names(names, input.label_columns);
  add_names(names, request.other_columns);
  for (const std::string& text : input.where) add_names(names, std::vector{Condition(text).column});
  if (const auto& schema = request.schema) {
    add_names(names, std::vector{schema->label, schema->weight_column});
    add_names(names, schema->label_columns);
  }
  return names;
}

KnownNames::KnownNames(const Request& request)
    : inputs_(folded_and_sorted(input_names(request))),
      sought_(folded_and_sorted(sought_names(request))) {}

bool KnownNames::is_input(std::string_view cell) const {
  return cell.size() <= kLongestName && std::ranges::binary_search(inputs_, fold_case(trim(cell)));
}

bool KnownNames::is_sought(std::string_view cell) const {
  return cell.size() <= kLongestName && std::ranges::binary_search(sought_, fold_case(trim(cell)));
}

bool KnownNames::has(std::string_view cell) const {
  if (cell.size() > kLongestName) return false;
  cell = trim(cell);
  const std::string folded = fold_case(cell);
  if (is_sought(cell)) return true;
  // "Great review" may be a text, and "spam" a label.
  if (cell.find(' ') != std::string_view::npos || folded == "spam") return false;
  return folded == "id" || folded == "timestamp" || text_hint(cell) >= Hint::usual ||
         label_hint(cell) >= Hint::usual || is_among(folded, kTextWords.weak);
}

}  // namespace bayesift::io
