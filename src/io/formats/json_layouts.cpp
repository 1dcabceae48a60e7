#include "io/formats/json_layouts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "io/columns/names.hpp"
#include "io/columns/profile.hpp"
#include "io/formats/json_paths.hpp"
#include "io/formats/json_spans.hpp"
#include "io/limits.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

using Members = std::vector<JsonMember>;
using AppendRecord = decltype(JsonLayout::append_record);

constexpr std::size_t kDeepestTable = 3;
constexpr std::size_t kMostTables = 100;
constexpr std::size_t kSampledItems = 50;

Members first_members(JsonMembers& members, std::size_t most) {
  Members first;
  while (first.size() < most) {
    const auto member = members.next();
    if (!member) break;
    first.push_back(*member);
  }
  return first;
}

Members first_members(std::string_view container, std::size_t most = kMaxColumns + 1) {
  JsonMembers members(container);
  return first_members(members, most);
}

std::optional<JsonMember> checked_next(JsonMembers& members) {
  const auto member = members.next();
  if (member || members.end() != kNowhere) return member;
  throw Unreadable("this is not valid JSON. Check its quotes, commas and brackets.");
}

void append_member(std::string& out, std::string_view key, std::string_view value) {
  out.append(out.ends_with('{') ? "" : ",").append(key).append(":").append(value);
}

/// {"text": ["a", "b"], "label": [1, 2]}, or with {"0": "a", "1": "b"} for each column.
AppendRecord from_columns(const Members& columns) {
  std::vector<JsonMembers> cursors;
  for (const JsonMember& column : columns) cursors.emplace_back(column.value);
  return [columns, cursors](std::string& out) mutable {
    const auto first = checked_next(cursors[0]);
    if (first) out += '{';
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const auto cell = column == 0 ? first : checked_next(cursors[column]);
      if (cell.has_value() != first.has_value() || (cell && cell->key != first->key)) {
        throw Unreadable(
            fmt::format("{} and {} do not have the same rows. Give each column a value for each "
                        "row, in one order.",
                        in_quotes(columns[0].key.substr(1, columns[0].key.size() - 2)),
                        in_quotes(columns[column].key.substr(1, columns[column].key.size() - 2))));
      }
      if (cell) append_member(out, columns[column].key, cell->value);
    }
    if (first) out += '}';
    return first.has_value();
  };
}

/// [["a", 1], ["b", 2]], under the names ["text", "label"].
AppendRecord from_rows(const Members& names, JsonMembers rows) {
  std::vector<std::string> keys;
  for (const JsonMember& name : names) {
    keys.push_back(name.value.starts_with('"') ? std::string(name.value)
                                               : fmt::format("\"{}\"", name.value));
  }
  return [keys, rows](std::string& out) mutable {
    const auto row = checked_next(rows);
    if (!row) return false;
    if (!row->value.starts_with('[')) throw Unreadable("a row is not an array, as the first is.");
    out += '{';
    JsonMembers cells(row->value);
    for (std::size_t column = 0; const auto cell = checked_next(cells); ++column) {
      if (column == keys.size())
        throw Unreadable("a row has more cells than there are names of columns.");
      append_member(out, keys[column], cell->value);
    }
    out += '}';
    return true;
  };
}

/// {"0": {"text": "a"}, "1": {"text": "b"}}. Rows to label keep their key, as "index".
AppendRecord from_keyed_records(std::string_view object, bool keeps_key) {
  return [records = JsonMembers(object), keeps_key](std::string& out) mutable {
    const auto record = checked_next(records);
    if (!record) return false;
    const std::string_view value = record->value;
    if (keeps_key && has_nested_values(value) && value.starts_with('{')) {
      out.append("{\"index\":").append(record->key).append(",").append(value.substr(1));
    } else {
      out += value;
    }
    return true;
  };
}

/// {"spam": ["a", "b"], "ham": ["c"]}
AppendRecord from_texts_by_label(std::string_view object) {
  return [labels = JsonMembers(object), texts = JsonMembers("[]"),
          label = std::string_view()](std::string& out) mutable {
    auto text = checked_next(texts);
    while (!text) {
      const auto next = checked_next(labels);
      if (!next) return false;
      label = next->key;
      texts = JsonMembers(next->value);
      text = checked_next(texts);
    }
    out.append("{\"text\":").append(text->value).append(",\"label\":").append(label) += '}';
    return true;
  };
}

class Finder {
 public:
  Finder(std::string_view document, const Request& request)
      : document_(document), request_(request), known_(request) {}

  JsonLayout find() {
    const std::string_view text = document_.substr(skip(document_, 0));
    if (text.starts_with('[')) return of_array(text);
    if (!text.starts_with('{')) return {};
    JsonMembers all(text);
    const Members members = first_members(all, kMaxColumns + 1);
    while (all.next()) {
    }
    const std::size_t end = all.end() == kNowhere ? end_of_value(text, 0) : all.end();
    if (end == kNowhere) throw Unreadable("the JSON is never closed. Is the file cut short?");
    if (all.end() == kNowhere || skip(text, end) < text.size() || is_record(text, members))
      return {};
    if (find_key(members, request_.input.sheet) == nullptr) {
      if (AppendRecord table = of_object(text, members)) return {.append_record = std::move(table)};
    }
    collect_tables(members, 0);
    return choose_table();
  }

 private:
  struct Found {
    std::string key;
    JsonLayout layout;
    bool has_records;
  };

  std::string_view key_of(const JsonMember& member) { return unquoted(member.key, arena_); }

  const JsonMember* find_key(const Members& members, std::string_view key) {
    const auto found = std::ranges::find_if(members, [&](auto& one) { return key_of(one) == key; });
    return found == members.end() ? nullptr : &*found;
  }

  bool names_text(const Members& members) {
    return std::ranges::any_of(members, [&](const JsonMember& member) {
      return known_.is_input(key_of(member)) || text_hint(key_of(member)) >= Hint::usual;
    });
  }

  bool is_record(std::string_view object, const Members& members) {
    const auto is_text = [&](const JsonMember& member) {
      return member.value.starts_with('"') &&
             (key_of(member) == "text" || known_.is_input(key_of(member)));
    };
    const auto is_inside = [&](const std::string& name) {
      return name.find('.') != kNowhere &&
             find_nested(object, name, arena_).value_or("").starts_with('"');
    };
    return std::ranges::any_of(members, is_text) ||
           std::ranges::any_of(sought_names(request_), is_inside);
  }

  /// An array of arrays may start with the names of its columns.
  JsonLayout of_array(std::string_view array) {
    JsonLayout plain{.array = static_cast<std::size_t>(array.data() - document_.data())};
    if (first_in_array(array) != '[' || request_.input.header == false) return plain;
    JsonMembers rows(array);
    const Members names = first_members(rows.next().value_or(JsonMember{"", "[]"}).value);
    const auto is_known = [&](const JsonMember& name) {
      return known_.has(json_as_cell(name.value, arena_));
    };
    const bool is_header =
        request_.input.header == true || std::ranges::count_if(names, is_known) > 1;
    if (!is_header || skip(array, end_of_value(array, 0)) < array.size()) return plain;
    return {.append_record = from_rows(names, rows)};
  }

  /// The table that an object is, if it is one.
  AppendRecord of_object(std::string_view object, const Members& members) {
    const JsonMember* const names = find_key(members, "columns");
    const JsonMember* const rows = find_key(members, "data");
    if (names != nullptr && rows != nullptr && first_in_array(rows->value) == '[' &&
        names->value.starts_with('[') && !has_nested_values(names->value)) {
      return from_rows(first_members(names->value), JsonMembers(rows->value));
    }
    const auto is_object = [](const JsonMember& member) { return member.value.starts_with('{'); };
    if (members.empty()) return {};
    return std::ranges::all_of(members, is_object) ? of_objects(object, members)
                                                   : of_arrays(object, members);
  }

  /// The outer keys may name the columns and the inner ones the rows, or the other way round.
  AppendRecord of_objects(std::string_view object, const Members& outer) {
    const Members inner = first_members(outer[0].value, std::max(outer.size() + 1, kSampledItems));
    const Members last = first_members(outer.back().value, kSampledItems);
    if (inner.empty() || last.empty()) return {};
    const auto is_numbered = [&](const Members& members) {
      return skip(key_of(members[0]), 0, "0123456789") > 0;
    };
    if (is_numbered(inner) && names_text(outer)) return from_columns(outer);
    if (inner[0].key != last[0].key && !(names_text(inner) && names_text(last))) return {};
    const auto is_string = [](const JsonMember& member) { return member.value.starts_with('"'); };
    const auto is_listing = [](const JsonMember& member) {
      return first_in_array(member.value) == '{';
    };
    if (names_text(inner)) {
      const bool is_table =
          std::ranges::any_of(inner, is_string) && (outer.size() > 1 || is_numbered(outer));
      return is_table ? from_keyed_records(object, !request_.labelled) : AppendRecord{};
    }
    if (std::ranges::any_of(inner, is_listing)) return {};
    if (names_text(outer) || (is_numbered(inner) && !is_numbered(outer)))
      return from_columns(outer);
    if (outer.size() == 1 || std::ranges::all_of(inner, is_container, &JsonMember::value))
      return {};
    const bool is_by_rows =
        (is_numbered(outer) && !is_numbered(inner)) || outer.size() >= inner.size();
    return is_by_rows ? from_keyed_records(object, !request_.labelled) : from_columns(outer);
  }

  /// Each array may be a column, or the texts of a label.
  AppendRecord of_arrays(std::string_view object, const Members& members) {
    Members arrays = members;
    std::erase_if(arrays, [](const JsonMember& member) { return !member.value.starts_with('['); });
    const auto holds = [&](std::string_view firsts) {
      return std::ranges::any_of(
          arrays, [&](auto& one) { return firsts.find(first_in_array(one.value)) != kNowhere; });
    };
    Members strings = arrays;
    std::erase_if(strings, [](auto& one) {
      return first_in_array(one.value) != '"' && first_in_array(one.value) != ']';
    });
    const bool is_all = arrays.size() == members.size();
    if (strings.size() == members.size() && are_texts_by_label(strings))
      return from_texts_by_label(object);
    const bool has_text = names_text(strings) && (is_all || arrays.size() > 1);
    const bool are_columns =
        has_text ? !holds("{") || find_key(strings, "text") != nullptr : is_all && !holds("{[");
    return are_columns ? from_columns(arrays) : AppendRecord{};
  }

  /// Among columns, that of the labels would repeat its values or have a telling name.
  bool are_texts_by_label(const Members& arrays) {
    const bool has_name = names_text(arrays);
    const auto may_be_texts = [&](const JsonMember& array) {
      const std::string_view key = key_of(array);
      if (known_.is_sought(key) || text_hint(key) == Hint::certain ||
          label_hint(key) == Hint::certain || is_id_name(key))
        return false;
      std::vector<std::string_view> items;
      for (const JsonMember& item : first_members(array.value, kSampledItems))
        items.push_back(item.value);
      const Profile profile(items);
      return items.empty() || (!profile.repeats() && (!has_name || profile.is_prose()));
    };
    return arrays.size() > 1 && (request_.labelled || !has_name) &&
           std::ranges::all_of(arrays, may_be_texts);
  }

  void collect_tables(const Members& members, std::size_t depth) {
    for (const JsonMember& member : members) {
      if (tables_.size() == kMostTables) return;
      const std::string key(key_of(member));
      const char first = first_in_array(member.value);
      if (first == '{' || first == '[' || (first != 0 && key == request_.input.sheet)) {
        tables_.push_back({key, of_array(member.value), first == '{'});
      } else if (member.value.starts_with('{') && depth < kDeepestTable) {
        const Members inner = first_members(member.value);
        if (AppendRecord table = of_object(member.value, inner)) {
          tables_.push_back({key, {.append_record = std::move(table)}, false});
        } else {
          collect_tables(inner, depth + 1);
        }
      }
    }
  }

  JsonLayout choose_table() {
    const std::string& wanted = request_.input.sheet;
    if (tables_.empty()) return {};
    if (wanted.empty() && std::ranges::any_of(tables_, &Found::has_records)) {
      std::erase_if(tables_, [](const Found& table) { return !table.has_records; });
    }
    if (wanted.empty() && tables_.size() == 1) return tables_[0].layout;
    std::vector<std::string> keys;
    for (const Found& table : tables_) {
      if (table.key == (wanted.empty() ? "data" : wanted)) return table.layout;
      keys.push_back(table.key);
    }
    throw Unreadable(
        fmt::format("there are records under {}. Choose one key with --sheet.", listed(keys)));
  }

  std::string_view document_;
  const Request& request_;
  KnownNames known_;
  Arena arena_;
  std::vector<Found> tables_;
};

}  // namespace

JsonLayout find_json_layout(std::string_view document, const Request& request) {
  return Finder(document, request).find();
}

}  // namespace bayesift::io
