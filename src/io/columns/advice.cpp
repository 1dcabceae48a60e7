#include "io/columns/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bayesift/output.hpp"
#include "io/columns/profile.hpp"
#include "io/formats/json_paths.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

constexpr std::size_t kMostListed = 20;
constexpr std::size_t kMostPaths = 100;
constexpr std::size_t kRowsSearched = 50;

std::string first_value(Cells cells) {
  const auto filled = std::ranges::find_if_not(cells, is_blank);
  return filled == cells.end() ? "empty" : in_quotes(shortened(*filled, 24));
}

void list_nested(const std::string& column, Cells cells, std::vector<std::string>& listed) {
  cells = cells.first(std::min(cells.size(), kRowsSearched));
  std::set<std::string> paths;
  for (const std::string_view cell : cells) {
    for (std::string& path : nested_paths(cell)) {
      if (paths.size() < kMostPaths) paths.insert(std::move(path));
    }
  }
  for (const std::string& path : paths) {
    if (listed.size() == kMostListed) return;
    Arena arena;
    std::vector<std::string_view> values;
    for (const std::string_view cell : cells) {
      values.push_back(json_as_cell(find_nested(cell, path, arena).value_or(""), arena));
    }
    const Profile profile(values);
    // Ids and times differ too, but are neither texts nor labels.
    if (profile.is_digits && !profile.repeats()) continue;
    if (profile.distinct > 1 || profile.filled == 1) {
      listed.push_back(fmt::format("\"{}\" ({})",
                                   printable(shortened(fmt::format("{}.{}", column, path), 120)),
                                   first_value(values)));
    }
  }
}

/// The start that all of `words` have up to two underscores, as "class__".
std::string_view common_prefix(Cells words) {
  const std::size_t end = words[0].find("__", 1);
  if (end == std::string_view::npos) return {};
  const std::string_view prefix = words[0].substr(0, end + 2);
  const bool is_name = std::ranges::all_of(
      prefix, [](char c) { return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); });
  return is_name && std::ranges::all_of(words, [&](auto word) { return word.starts_with(prefix); })
             ? prefix
             : "";
}

/// Texts often start with the same few words too, but those are plain words, and not so few.
bool are_labels(Cells words) {
  const Profile profile(words);
  const auto is_code = [](std::string_view word) {
    return word.find_first_of(":_0123456789") != word.npos;
  };
  return profile.distinct > 1 && profile.repeats() &&
         (std::ranges::all_of(words, is_code) || 8 * profile.distinct <= profile.filled);
}

}  // namespace

std::string columns_with_samples(const ColumnSample& sample) {
  std::vector<std::string> columns;
  std::vector<std::string> nested;
  for (std::size_t column = 0; column < sample.first_nested; ++column) {
    const std::string& name = sample.names[column];
    list_nested(name, sample.cells[column], nested);
    if (column < kMostListed)
      columns.push_back(fmt::format("{} {} ({})", column + 1, in_quotes(name),
                                    first_value(sample.cells[column])));
  }
  const std::size_t more = sample.first_nested - columns.size();
  return fmt::format(
      "{}The columns: {}{}.",
      nested.empty() ? ""
                     : fmt::format("Nested values have names too: {}. ", fmt::join(nested, ", ")),
      fmt::join(columns, ", "), more == 0 ? "" : fmt::format(" and {} more", more));
}

std::string advice_for_one_column(Cells lines) {
  std::vector<std::string_view> words;
  for (const std::string_view line : lines) {
    if (const std::size_t space = line.find(' '); space != line.npos)
      words.push_back(line.substr(0, space));
  }
  const bool all_have_spaces = !words.empty() && words.size() == lines.size();
  if (const std::string_view prefix = all_have_spaces ? common_prefix(words) : "";
      !prefix.empty()) {
    return fmt::format(
        "The labels seem to start with {0}, where fastText's start with __label__. Change them: "
        "sed 's/{0}/__label__/g' FILE > rows.txt",
        shortened(prefix, 48));
  }
  const auto is_on_every_line = [&](char sign) {
    return std::ranges::all_of(lines, [&](auto line) { return line.find(sign) != line.npos; });
  };
  const std::string_view signs = "|@~^:#";
  const auto sign = std::ranges::find_if(signs, is_on_every_line);
  // The colon of "DESC:manner How did it" is part of the label.
  if (all_have_spaces && (sign == signs.end() || *sign == ':') && are_labels(words)) {
    return "Each line seems to be a label, a space and a text. Mark the labels: sed "
           "'s/^/__label__/' FILE > rows.txt";
  }
  if (sign != signs.end())
    return fmt::format("If '{0}' separates them, add --delimiter '{0}'.", *sign);
  return "If each file has the texts of one class, add --label-from-file-name. If another sign "
         "than a comma, semicolon or tab separates them, name it with --delimiter. "
         "If the labels are the lines of another file, join the two: paste TEXTS LABELS > rows.tsv";
}

}  // namespace bayesift::io
