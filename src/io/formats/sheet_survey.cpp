#include "io/formats/sheet_survey.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "io/formats/workbook.hpp"
#include "io/formats/xml.hpp"
#include "io/limits.hpp"

namespace bayesift::io {
namespace {

constexpr std::string_view kMergeElement = "mergeCell";
constexpr std::size_t kLongestPrefix = 32;

std::size_t row_of(std::string_view reference) {
  return to_index(
      reference.substr(std::min(reference.find_first_of("0123456789"), reference.size())));
}

/// Whether what follows `before` is the name of an element, with or without a prefix.
bool opens_element(std::string_view before) {
  before.remove_prefix(before.size() - std::min(before.size(), kLongestPrefix));
  const std::size_t last = before.find_last_of("<> /");
  return last != before.npos && before[last] == '<' &&
         (last + 1 == before.size() || before.ends_with(':'));
}

}  // namespace

std::size_t column_of(std::string_view reference) {
  std::size_t number = 0;
  for (const char letter : reference.substr(0, 4)) {
    if (letter < 'A' || letter > 'Z') break;
    number = number * 26 + (letter - 'A' + 1);
  }
  return number - 1;
}

// The ranges come after all the cells. Searching for them is many times faster than parsing those,
// and safe, because a cell's text cannot hold a "<".
MergedCells::MergedCells(Stream sheet) {
  const Cut after_last_tag = [](std::string_view bytes, Extent extent) {
    return extent == Extent::whole ? bytes.size() : bytes.rfind('>') + 1;
  };
  Buffer<char> buffer;
  while (const std::size_t size = sheet.take_records(buffer, after_last_tag)) {
    const std::string_view xml(buffer.data(), size);
    for (std::size_t at = 0; at < size;) {
      const std::size_t start = xml.find(kMergeElement, at);
      if (start == xml.npos) break;
      at = std::min(xml.find_first_of("<>", start), size);
      if (opens_element(xml.substr(0, start))) add(xml.substr(start, at - start));
    }
  }
  std::ranges::sort(ranges_, {}, &Range::start);
}

void MergedCells::add(std::string_view tag) {
  const std::size_t quote = tag.find_first_of("\"'");
  const std::size_t colon = tag.find(':', quote);
  if (colon == tag.npos) return;
  const std::string_view first = tag.substr(quote + 1);
  const Range range{column_of(first), row_of(first), row_of(tag.substr(colon))};
  if (range.first_row < range.last_row) ranges_.push_back(range);
}

bool MergedCells::are_joined(std::size_t column, std::size_t upper, std::size_t lower) const {
  const auto after = std::ranges::upper_bound(ranges_, std::pair(column, upper), {}, &Range::start);
  return after != ranges_.begin() && after[-1].column == column && after[-1].last_row >= lower;
}

std::vector<bool> find_computed_columns(Stream sheet) {
  std::vector<bool> is_computed(kMaxColumns);
  std::size_t column = 0;
  bool has_formula = false;
  CellText value;
  const auto open = [&](const XmlTag& tag) {
    value.open(tag);
    if (tag.name == "row") column = 0;
    if (tag.name == "c" && !tag["r"].empty()) column = column_of(tag["r"]);
    has_formula |= tag.name == "f";
  };
  const auto close = [&](std::string_view name) {
    value.close(name);
    if (name != "c") return;
    if (has_formula && column < kMaxColumns && !value.text.empty() && value.text != "0") {
      is_computed[column] = true;
    }
    ++column;
    has_formula = false;
    value.text.clear();
  };
  XmlReader(std::move(sheet), {open, close, [&](std::string_view piece) { value.add(piece); }})
      .read_all();
  return is_computed;
}

}  // namespace bayesift::io
