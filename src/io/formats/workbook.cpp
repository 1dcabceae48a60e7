#include "io/formats/workbook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "io/columns/names.hpp"
#include "io/formats/package.hpp"
#include "io/limits.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

constexpr std::size_t kMostSheetsScored = 32;
/// Excel allows fewer.
constexpr std::size_t kMostStyles = 1 << 16;

[[noreturn]] void refuse_other_document() {
  throw Unreadable(
      "this is an office document, but not an xlsx workbook. Save it as .xlsx or CSV.");
}

bool is_true(std::string_view attribute) { return attribute == "1" || attribute == "true"; }

std::string main_part(const Archive& archive) {
  for (const Link& link : links_of(archive, "")) {
    if (link.type == "officeDocument") return link.target;
  }
  return "xl/workbook.xml";
}

void read_part(const Workbook& book, const std::string& part, XmlHandlers handlers) {
  XmlReader(book.open(part), std::move(handlers)).read_all();
}

void read_strings(Workbook& book, const std::string& part) {
  CellText cell;
  const auto close = [&](std::string_view name) {
    cell.close(name);
    if (name != "si") return;
    unescape(cell.text);
    if (book.strings.size() + cell.text.size() + 4 * book.string_ends.size() > kMaxHeldBytes) {
      throw Unreadable(fmt::format("its text is larger than the limit of {} MB. Save it as CSV.",
                                   kMaxHeldBytes / kMegabyte));
    }
    book.strings += cell.text;
    book.string_ends.push_back(static_cast<std::uint32_t>(book.strings.size()));
    cell.text.clear();
  };
  read_part(book, part,
            {[&](const XmlTag& tag) { cell.open(tag); }, close,
             [&](std::string_view piece) { cell.add(piece); }});
}

void read_styles(Workbook& book, const std::string& part) {
  std::map<std::size_t, NumberFormat> formats;
  std::string list;
  const auto open = [&](const XmlTag& tag) {
    if (tag.name == "numFmts" || tag.name == "cellXfs") list = tag.name;
    const std::size_t id = to_index(tag["numFmtId"]) % kMostStyles;
    if (list == "numFmts" && tag.name == "numFmt") formats[id] = NumberFormat(tag["formatCode"]);
    if (list == "cellXfs" && tag.name == "xf" && book.styles.size() < kMostStyles) {
      book.styles.push_back(formats.contains(id) ? formats[id] : NumberFormat::built_in(id));
    }
  };
  const auto close = [&](std::string_view name) {
    if (name == list) list.clear();
  };
  read_part(book, part, {open, close});
}

/// What the start of a sheet says of its being the data.
struct SheetScore {
  std::size_t sheet;
  std::size_t cells = 0;
  bool has_names = false;
};

SheetScore score_sheet(const std::shared_ptr<const Workbook>& book, std::size_t sheet,
                       const KnownNames& known) {
  SheetScore score{sheet};
  Chunk chunk;
  if (!open_sheet(book, sheet, "", Look::glance)->take(chunk)) return score;
  const std::vector<Cells> rows = chunk.records.sound_rows();
  for (std::size_t row = 0; row < rows.size(); ++row) {
    score.cells += count_filled(rows[row]);
    score.has_names |= row < kMaxTitleRows && row + 1 < rows.size() &&
                       std::ranges::any_of(rows[row], [&](auto cell) { return known.has(cell); });
  }
  return score;
}

/// The visible sheets that hold something, the likeliest first.
std::vector<SheetScore> score_sheets(const std::shared_ptr<const Workbook>& book,
                                     const Request& request) {
  const KnownNames known(request);
  std::vector<SheetScore> scores;
  for (std::size_t sheet = 0; sheet < std::min(book->sheets.size(), kMostSheetsScored); ++sheet) {
    if (book->sheets[sheet].is_hidden) continue;
    if (const SheetScore score = score_sheet(book, sheet, known); score.cells > 0)
      scores.push_back(score);
  }
  std::ranges::stable_sort(scores, std::greater{}, &SheetScore::cells);
  return scores;
}

/// Beside the data, a sheet of notes is small or has no usual names.
std::optional<std::size_t> find_data_sheet(std::vector<SheetScore> scores) {
  const std::size_t most = scores[0].cells;
  std::erase_if(scores,
                [&](const SheetScore& one) { return 5 * one.cells < most && !one.has_names; });
  if (std::ranges::any_of(scores, &SheetScore::has_names)) {
    std::erase_if(scores,
                  [&](const SheetScore& one) { return !one.has_names && one.cells < most; });
  }
  if (scores.size() == 2 && scores[1].has_names && !scores[0].has_names &&
      3 * scores[1].cells > most) {
    return scores[1].sheet;
  }
  return scores.size() == 1 ? std::optional(scores[0].sheet) : std::nullopt;
}

}  // namespace

std::size_t to_index(std::string_view digits) {
  std::uint32_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

void CellText::open(const XmlTag& tag) {
  if (tag.name == "rPh") is_in_pronunciation_ = true;
  is_in_value_ = (tag.name == "t" || tag.name == "v") && !is_in_pronunciation_;
}

void CellText::close(std::string_view name) {
  if (name == "rPh") is_in_pronunciation_ = false;
  is_in_value_ = false;
}

void CellText::add(std::string_view piece) {
  if (!is_in_value_) return;
  if (text.size() + piece.size() > kMaxRecordBytes) {
    throw Unreadable(
        fmt::format("a cell is longer than the limit of {} MB.", kMaxRecordBytes / kMegabyte));
  }
  text += piece;
}

Workbook::Workbook(Archive file) : archive(std::move(file)) {
  const std::string main = main_part(archive);
  if (!find_part(archive, main) || main.ends_with(".bin")) refuse_other_document();
  std::map<std::string, std::string, std::less<>> sheet_parts;
  std::string strings_part;
  std::string styles_part;
  for (const Link& link : links_of(archive, main)) {
    if (link.type == "worksheet") sheet_parts.emplace(link.id, link.target);
    if (link.type == "sharedStrings") strings_part = link.target;
    if (link.type == "styles") styles_part = link.target;
  }
  bool is_root = true;
  const auto on_tag = [&](const XmlTag& tag) {
    if (std::exchange(is_root, false) && tag.name != "workbook") refuse_other_document();
    counts_from_1904 |= tag.name == "workbookPr" && is_true(tag["date1904"]);
    awaits_computing |= tag.name == "calcPr" && is_true(tag["fullCalcOnLoad"]);
    const auto part = sheet_parts.find(tag["id"]);
    if (tag.name != "sheet" || part == sheet_parts.end()) return;
    sheets.push_back({std::string(tag["name"]), part->second, tag["state"].ends_with("idden")});
    sheet_parts.erase(part);
  };
  read_part(*this, main, {on_tag});
  if (sheets.empty()) throw Unreadable("the workbook has no sheet.");
  if (find_part(archive, strings_part)) read_strings(*this, strings_part);
  if (find_part(archive, styles_part)) read_styles(*this, styles_part);
}

Stream Workbook::open(const std::string& part) const {
  return archive.open(find_part(archive, part).value_or(part));
}

Workbook::Value Workbook::value_of(std::string_view type, std::size_t style,
                                   std::string& stored) const {
  if (stored.empty()) return {};
  if (type == "b") return {stored == "0" || stored == "false" ? "FALSE" : "TRUE"};
  if (type == "s") {
    const std::size_t index = to_index(stored);
    if (index >= string_ends.size()) throw Unreadable("the workbook is damaged. Save it again.");
    const std::size_t begin = index == 0 ? 0 : string_ends[index - 1];
    return {std::string_view(strings).substr(begin, string_ends[index] - begin)};
  }
  CellType shown = CellType::string;
  if (type.empty() || type == "n") {
    shown = style < styles.size() ? styles[style].show(stored, counts_from_1904)
                                  : NumberFormat().show(stored, counts_from_1904);
  } else if (type == "d") {
    show_iso_date(stored);
    shown = CellType::date;
  } else {
    unescape(stored);
  }
  return {stored, shown};
}

bool is_workbook(const Archive& archive) {
  if (find_part(archive, "mimetype") && find_part(archive, "content.xml")) refuse_other_document();
  return find_part(archive, "[Content_Types].xml") || find_part(archive, "xl/workbook.xml");
}

std::unique_ptr<Table> open_workbook(Archive archive, const std::string& name,
                                     const Request& request) {
  const auto book = std::make_shared<const Workbook>(std::move(archive));
  std::vector<std::string> names;
  for (const Workbook::Sheet& sheet : book->sheets) names.push_back(sheet.name);
  if (const std::string& wanted = request.input.sheet; !wanted.empty()) {
    if (const auto sheet = find_name_or_number(names, wanted))
      return open_sheet(book, *sheet, name);
    // The option may have been meant for the archive that the workbook came in.
    if (!name.ends_with(wanted + ")")) {
      throw UsageError(fmt::format("there is no sheet {} for --sheet. The sheets are {}.",
                                   in_quotes(wanted), listed(names)));
    }
  }
  if (names.size() == 1) return open_sheet(book, 0, name);
  const std::vector<SheetScore> scores = score_sheets(book, request);
  const auto sheet = scores.empty() ? 0 : find_data_sheet(scores);
  if (!sheet) {
    throw Unreadable(fmt::format(
        "more than one of the sheets {} could be the data. Choose one with --sheet NAME.",
        listed(names)));
  }
  auto table = open_sheet(book, *sheet, name);
  if (scores.size() > 1) {
    table->add_note(
        fmt::format("took this of the sheets {}; --sheet chooses another.", listed(names)));
  }
  return table;
}

}  // namespace bayesift::io
