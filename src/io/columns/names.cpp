#include "io/columns/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/strings.hpp"
#include "bayesift/errors.hpp"
#include "count/labels.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

constexpr std::size_t kLongestName = 256;

// Lists of words, each between spaces.
constexpr std::string_view kCertainTexts = " text texts ";
constexpr std::string_view kUsualTexts =
    " review reviews sentence sentences message messages comment comments content body tweet "
    "tweets document doc utterance question query description feedback sms email post phrase "
    "article abstract complaint narrative texte texto testo tekst kommentar commentaire comentario "
    "文本 内容 评论 текст ";
constexpr std::string_view kWeakTexts = " title headline subject summary input ";
constexpr std::string_view kCertainLabels = " label labels ";
constexpr std::string_view kUsualLabels =
    " class classes target category categories sentiment intent topic tag tags polarity emotion "
    "genre spam rating stars species klasse kategorie classe catégorie categoria categoría "
    "etiqueta "
    "标签 类别 ";
constexpr std::string_view kWeakLabels = " y type score outcome ";
constexpr std::string_view kIds = " id ids index idx uuid guid key ";

bool is_among(std::string_view list, const std::string& word) {
  return !word.empty() && word.find(' ') == std::string::npos &&
         list.find(' ' + word + ' ') != std::string_view::npos;
}

/// In lower case: "text" of "Review Text", "review_text" and "reviewText".
std::string last_word(std::string_view name) {
  name = trim(name);
  std::size_t begin = name.find_last_of(" _-.") + 1;
  for (std::size_t index = begin + 1; index < name.size(); ++index) {
    const bool is_hump = name[index - 1] >= 'a' && name[index - 1] <= 'z' && name[index] >= 'A' &&
                         name[index] <= 'Z';
    if (is_hump) begin = index;
  }
  return fold_case(name.substr(begin));
}

Hint hint(std::string_view name, std::string_view certain, std::string_view usual,
          std::string_view weak) {
  if (name.size() > kLongestName) return Hint::none;
  const std::string whole = fold_case(trim(name));
  if (is_among(certain, whole)) return Hint::certain;
  if (is_among(usual, whole)) return Hint::usual;
  const std::string last = last_word(name);
  if (is_among(certain, last) || is_among(usual, last)) return Hint::usual;
  return is_among(weak, last) ? Hint::weak : Hint::none;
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
    if (!name.empty() && !as_number(name)) names.push_back(fold_case(name));
  };
  for (const std::string& name : more) {
    add(name);
    if (name.find(',') != std::string::npos) for_each_piece(name, ",", add);
  }
}

}  // namespace

Hint text_hint(std::string_view name) { return hint(name, kCertainTexts, kUsualTexts, kWeakTexts); }

Hint label_hint(std::string_view name) {
  return hint(name, kCertainLabels, kUsualLabels, kWeakLabels);
}

bool is_id_name(std::string_view name) {
  return name.size() <= kLongestName && is_among(kIds, last_word(name));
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

std::vector<std::size_t> find_columns(std::span<const std::string> names,
                                      std::span<const std::string> wanted,
                                      std::string_view option) {
  std::vector<std::size_t> columns;
  const auto add = [&](std::string_view item) {
    const auto column = find_name_or_number(names, item);
    if (!column) {
      throw UsageError(fmt::format("there is no column {} for --{}. The columns are {}.",
                                   in_quotes(item), option, listed(names)));
    }
    if (std::ranges::find(columns, *column) == columns.end()) columns.push_back(*column);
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

bool is_known_label(std::string_view cell, const Request& request) {
  bool is_known = false;
  if (!request.model || cell.size() > kLongestName) return false;
  for_each_row_label(cell, request.options, [&](std::string_view label) {
    is_known |= request.model->find_class(label).has_value();
  });
  return is_known;
}

KnownNames::KnownNames(const Request& request) {
  const InputOptions& input = request.input;
  add_names(inputs_, input.text_columns);
  add_names(inputs_, input.numeric_columns);
  add_names(inputs_, input.category_columns);
  add_names(others_, std::vector{input.label_column, input.weight_column});
  if (const auto& schema = request.schema) {
    add_names(inputs_, schema->text);
    add_names(inputs_, schema->numeric);
    add_names(inputs_, schema->category);
    add_names(others_, std::vector{schema->label, schema->weight_column});
    if (std::ranges::all_of(schema->text, is_numbered_name)) inputs_.emplace_back("text");
  }
  std::ranges::sort(inputs_);
  std::ranges::sort(others_);
}

bool KnownNames::is_input(std::string_view cell) const {
  return cell.size() <= kLongestName && std::ranges::binary_search(inputs_, fold_case(trim(cell)));
}

bool KnownNames::is_sought(std::string_view cell) const {
  if (cell.size() > kLongestName) return false;
  return is_input(cell) || std::ranges::binary_search(others_, fold_case(trim(cell)));
}

bool KnownNames::has(std::string_view cell) const {
  if (cell.size() > kLongestName) return false;
  cell = trim(cell);
  const std::string folded = fold_case(cell);
  if (is_sought(cell)) return true;
  // "Great review" may be a text, and "spam" a label.
  if (cell.find(' ') != std::string_view::npos || folded == "spam") return false;
  return folded == "id" || text_hint(cell) >= Hint::usual || label_hint(cell) >= Hint::usual ||
         is_among(kWeakTexts, folded);
}

}  // namespace bayesift::io
