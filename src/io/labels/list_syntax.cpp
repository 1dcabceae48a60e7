#include "io/labels/list_syntax.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "base/word_lists.hpp"
#include "io/columns/numbers.hpp"
#include "io/formats/json_spans.hpp"

namespace bayesift::io {
namespace {

/// Reads what stands between the brackets.
class ListParser {
 public:
  ListParser(std::string_view inner, char open, Arena& arena)
      : rest_(inner), may_have_keys_(open == '{'), arena_(arena) {
    // NumPy puts only spaces between numbers.
    const bool is_spaced = skip(inner, 0, "0123456789.- \r\n") == inner.size();
    stops_ = is_spaced ? " \r\n" : may_have_keys_ ? ",:" : ",";
  }

  std::optional<List> parse(bool may_nest) {
    while (pass(" \t\r\n,"), !rest_.empty()) {
      auto item = take_item();
      if (!item) return std::nullopt;
      pass(" \t\r\n");
      const bool has_key = may_have_keys_ && rest_.starts_with(':');
      if (!list_.items.empty() && has_key != list_.has_keys) return std::nullopt;
      if (has_key) {
        list_.has_keys = true;
        const std::string_view key = item->value;
        pass(": \t\r\n");
        if (may_nest && list_.items.empty() && rest_.starts_with('[') && rest_.ends_with(']')) {
          return ListParser(rest_.substr(1, rest_.size() - 2), '[', arena_).parse(false);
        }
        if (item = take_item(); !item) return std::nullopt;
        item->key = key;
      }
      list_.items.push_back(*item);
    }
    return std::move(list_);
  }

 private:
  void pass(std::string_view bytes) { rest_.remove_prefix(skip(rest_, 0, bytes)); }

  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// NumPy wraps a value in its type: np.str_('a').
  std::optional<List::Item> take_item() {
    const std::size_t open = rest_.starts_with("np.") ? rest_.substr(0, 16).find('(') : kNowhere;
    if (open == kNowhere) return take_value(stops_);
    take(open + 1);
    const auto item = take_value(")");
    return take(1) == ")" ? item : std::nullopt;
  }

  std::optional<List::Item> take_value(std::string_view stops) {
    if (rest_.starts_with('"') || rest_.starts_with('\'')) {
      const std::size_t end = end_of_string(rest_, 0);
      if (end == kNowhere) return std::nullopt;
      return List::Item{{}, trim(unquoted(take(end), arena_)), true};
    }
    std::string_view word = trim(take(rest_.find_first_of(stops)));
    if (word.empty() || word.find_first_of("[]{}\"") != kNowhere) return std::nullopt;
    if (is_any_of(word, {"null", "None", "nan", "NaN"})) return List::Item{};
    if (word.ends_with('.') && is_json_number(word.substr(0, word.size() - 1)))
      word.remove_suffix(1);
    list_.has_bare_words |=
        !is_json_number(word) && !is_any_of(word, {"true", "false", "True", "False"});
    return List::Item{{}, word, false};
  }

  std::string_view rest_;
  bool may_have_keys_;
  std::string_view stops_;
  Arena& arena_;
  List list_;
};

std::optional<List> parse_bits(std::string_view cell) {
  const std::size_t step = cell.find_first_of("01", 1);
  if (cell.size() < 5 || step == 1 || step > 3 ||
      std::string_view(" ,;|").find(cell[1]) == kNowhere)
    return std::nullopt;
  List list;
  for_each_piece(cell, cell.substr(1, step - 1), [&](auto bit) {
    list.items.push_back({{}, bit, false});
  });
  const auto is_bit = [](const List::Item& item) { return item.value == "0" || item.value == "1"; };
  return std::ranges::all_of(list.items, is_bit) ? std::optional(list) : std::nullopt;
}

}  // namespace

std::optional<List> parse_list(std::string_view cell, Arena& arena) {
  if (cell == "set()") return List{};
  if (cell.starts_with('0') || cell.starts_with('1')) return parse_bits(cell);
  const std::size_t kind = cell.size() < 2 ? kNowhere : std::string_view("[{(").find(cell[0]);
  if (kind == kNowhere || cell.back() != "]})"[kind]) return std::nullopt;
  auto list = ListParser(trim(cell.substr(1, cell.size() - 2)), cell[0], arena).parse(true);
  // "(1, 2)" and "(none)" are more likely labels than tuples of them.
  if (list && cell[0] == '(' && !std::ranges::all_of(list->items, &List::Item::is_quoted))
    return std::nullopt;
  return list;
}

}  // namespace bayesift::io
