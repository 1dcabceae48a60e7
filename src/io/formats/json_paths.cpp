#include "io/formats/json_paths.hpp"

#include "io/formats/json_spans.hpp"
#include "io/limits.hpp"

namespace bayesift::io {
namespace {

constexpr std::size_t kMostPaths = 100;
constexpr std::size_t kDeepestPath = 8;

std::optional<std::string_view> find_at_depth(std::string_view json, std::string_view path,
                                              std::size_t depth, Arena& arena);

/// What follows `step` in `path`, if the path starts with that step. A key may hold points itself.
std::optional<std::string_view> after_step(std::string_view path, std::string_view step) {
  if (path == step) return std::string_view{};
  if (!path.starts_with(step) || path[step.size()] != '.') return std::nullopt;
  return path.substr(step.size() + 1);
}

std::optional<std::string_view> gather(std::string_view array, std::string_view path,
                                       std::size_t depth, Arena& arena) {
  std::string list;
  for (JsonMembers items(array); const auto item = items.next();) {
    std::string_view value = find_at_depth(item->value, path, depth, arena).value_or("");
    if (value.size() > 1 && value.starts_with('[')) value = value.substr(1, value.size() - 2);
    if (!value.empty()) list.append(list.empty() ? "[" : ",").append(value);
  }
  if (list.empty()) return std::nullopt;
  return arena.keep(list + ']');
}

std::optional<std::string_view> find_at_depth(std::string_view json, std::string_view path,
                                              std::size_t depth, Arena& arena) {
  if (path.empty()) return json;
  if (!is_container(json) || ++depth > kMaxJsonDepth) return std::nullopt;
  const bool is_array = json.starts_with('[');
  if (const auto rest = after_step(path, "*"); rest && is_array)
    return gather(json, *rest, depth, arena);
  std::size_t index = 0;
  for (JsonMembers members(json); const auto member = members.peek(); ++index) {
    const auto rest = is_array ? after_step(path, std::to_string(index))
                               : after_step(path, unquoted(member->key, arena));
    if (rest) {
      if (rest->empty()) {
        const auto whole = members.next();
        return whole ? std::optional(whole->value) : std::nullopt;
      }
      if (const auto found = find_at_depth(member->value, *rest, depth, arena)) return found;
    }
    if (!members.next()) break;
  }
  return std::nullopt;
}

void add_paths(std::string_view json, const std::string& path, std::size_t depth,
               std::vector<std::string>& paths) {
  if (paths.size() == kMostPaths || depth > kDeepestPath) return;
  if (!has_nested_values(json)) {
    if (!path.empty()) paths.push_back(path.substr(1));
    return;
  }
  Arena arena;
  for (JsonMembers members(json); const auto member = members.next();) {
    if (member->key.empty()) {
      return add_paths(member->value, path + (members.next() ? ".*" : ".0"), depth + 1, paths);
    }
    add_paths(member->value, path + '.' + std::string(unquoted(member->key, arena)), depth + 1,
              paths);
  }
}

}  // namespace

std::optional<std::string_view> find_nested(std::string_view json, std::string_view path,
                                            Arena& arena) {
  return find_at_depth(json, path, 0, arena);
}

bool has_nested_values(std::string_view cell) {
  const std::string_view inner = cell.substr(skip(cell, 0, "[ \t\r\n"));
  return inner.starts_with('{') && inner.substr(skip(inner, 1)).starts_with('"');
}

std::vector<std::string> nested_paths(std::string_view json) {
  std::vector<std::string> paths;
  add_paths(json, "", 0, paths);
  return paths;
}

std::string_view json_as_cell(std::string_view value, Arena& arena) {
  if (value.starts_with('"')) return unquoted(value, arena);
  return value == "null" ? std::string_view{} : value;
}

}  // namespace bayesift::io
