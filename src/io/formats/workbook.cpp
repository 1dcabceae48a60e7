#include "io/formats/workbook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <map>

#include "io/columns/names.hpp"
#include "io/limits.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

const std::string kMainPart = "xl/workbook.xml";
constexpr std::size_t kMostSheetsWeighed = 32;

void read_part(const Archive& archive, const std::string& part, XmlHandlers handlers) {
  XmlReader(archive.open(part), std::move(handlers)).read_all();
}

/// Turns each _xHHHH_, by which a workbook stores control characters, into its character.
void unescape(std::string& text) {
  if (text.find("_x00") == std::string::npos) return;
  std::string plain;
  for (std::string_view rest = text; !rest.empty();) {
    std::uint8_t code = 0;
    const bool is_escape = rest.starts_with("_x00") && rest.size() >= 7 && rest[6] == '_' &&
                           std::from_chars(&rest[4], &rest[6], code, 16).ptr == &rest[6] &&
                           code < 0x80;
    plain += is_escape ? static_cast<char>(code) : rest[0];
    rest.remove_prefix(is_escape ? 7 : 1);
  }
  text = std::move(plain);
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
  read_part(book.archive, part,
            {[&](const XmlTag& tag) { cell.open(tag); }, close,
             [&](std::string_view piece) { cell.add(piece); }});
}

/// Whether a number format shows a year, a day, an hour or a second, outside its literal parts.
bool is_date_format(std::string_view code) {
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at] == '"')
      at = std::min(code.find('"', at + 1), code.size());
    else if (code[at] == '[')
      at = std::min(code.find(']', at), code.size());
    else if (code[at] == '\\' || code[at] == '_' || code[at] == '*')
      ++at;
    else if (std::string_view("yYdDhHsS").find(code[at]) != std::string_view::npos)
      return true;
  }
  return false;
}

void read_styles(Workbook& book, const std::string& part) {
  std::map<std::size_t, bool> is_date;
  for (const std::size_t built_in : {14, 15, 16, 17, 18, 19, 20, 21, 22}) is_date[built_in] = true;
  bool is_in_cell_styles = false;
  const auto open = [&](const XmlTag& tag) {
    if (tag.name == "cellXfs") is_in_cell_styles = true;
    const std::size_t format = to_index(tag["numFmtId"]) % 65536;
    if (tag.name == "numFmt") is_date[format] = is_date_format(tag["formatCode"]);
    if (tag.name == "xf" && is_in_cell_styles) book.date_styles.push_back(is_date[format]);
  };
  const auto close = [&](std::string_view name) { is_in_cell_styles &= name != "cellXfs"; };
  read_part(book.archive, part, {open, close});
}

/// A count of days as an ISO date, a time, or both.
std::string date_text(double serial, bool counts_from_1904) {
  using namespace std::chrono;
  const sys_days origin = counts_from_1904 ? sys_days(1904y / 1 / 1) : sys_days(1899y / 12 / 30);
  const auto moment = origin + seconds(std::llround(serial * 86400));
  const year_month_day date(floor<days>(moment));
  const hh_mm_ss time(moment - floor<days>(moment));
  const std::string day =
      fmt::format("{}-{:02}-{:02}", static_cast<int>(date.year()),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  const std::string clock = fmt::format("{:02}:{:02}:{:02}", time.hours().count(),
                                        time.minutes().count(), time.seconds().count());
  return serial < 1 ? clock : time.to_duration() == 0s ? day : day + ' ' + clock;
}

/// What the start of a sheet says of its being the data.
struct Weight {
  std::size_t sheet;
  std::size_t cells = 0;
  bool has_names = false;
};

Weight weigh(const std::shared_ptr<const Workbook>& book, std::size_t sheet,
             const KnownNames& known) {
  Weight weight{sheet};
  Chunk chunk;
  if (!open_sheet(book, sheet, "")->take(chunk)) return weight;
  const std::vector<Cells> rows = chunk.records.sound_rows();
  for (std::size_t row = 0; row < rows.size(); ++row) {
    weight.cells += rows[row].size() - std::ranges::count_if(rows[row], is_blank);
    weight.has_names |= row < kMaxTitleRows && row + 1 < rows.size() &&
                        std::ranges::any_of(rows[row], [&](auto cell) { return known.has(cell); });
  }
  return weight;
}

/// The visible sheets that hold something, the likeliest first.
std::vector<Weight> weigh_sheets(const std::shared_ptr<const Workbook>& book,
                                 const Request& request) {
  const KnownNames known(request);
  std::vector<Weight> weights;
  for (std::size_t sheet = 0; sheet < std::min(book->sheets.size(), kMostSheetsWeighed); ++sheet) {
    if (book->sheets[sheet].is_hidden) continue;
    if (const Weight weight = weigh(book, sheet, known); weight.cells > 0)
      weights.push_back(weight);
  }
  std::ranges::stable_sort(weights, std::greater{}, &Weight::cells);
  return weights;
}

/// Beside the data, a sheet of notes is small or has no usual names.
std::optional<std::size_t> find_data_sheet(std::vector<Weight> weights) {
  const std::size_t most = weights[0].cells;
  std::erase_if(weights, [&](const Weight& one) { return 5 * one.cells < most && !one.has_names; });
  if (std::ranges::any_of(weights, &Weight::has_names)) {
    std::erase_if(weights, [&](const Weight& one) { return !one.has_names && one.cells < most; });
  }
  if (weights.size() == 2 && weights[1].has_names && !weights[0].has_names &&
      3 * weights[1].cells > most) {
    return weights[1].sheet;
  }
  return weights.size() == 1 ? std::optional(weights[0].sheet) : std::nullopt;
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
  std::map<std::string, std::string, std::less<>> sheet_parts;
  std::string strings_part;
  std::string styles_part;
  const auto on_link = [&](const XmlTag& tag) {
    const std::string_view target = tag["Target"];
    const std::string_view type = tag["Type"];
    const std::string part =
        target.starts_with('/') ? std::string(target.substr(1)) : fmt::format("xl/{}", target);
    if (type.ends_with("/worksheet")) sheet_parts.emplace(tag["Id"], part);
    if (type.ends_with("/sharedStrings")) strings_part = part;
    if (type.ends_with("/styles")) styles_part = part;
  };
  read_part(archive, "xl/_rels/workbook.xml.rels", {on_link});
  const auto on_sheet = [&](const XmlTag& tag) {
    if (tag.name == "workbookPr")
      counts_from_1904 = tag["date1904"] == "1" || tag["date1904"] == "true";
    const auto part = sheet_parts.find(tag["id"]);
    if (tag.name != "sheet" || part == sheet_parts.end()) return;
    sheets.push_back({std::string(tag["name"]), part->second, tag["state"].ends_with("idden")});
    sheet_parts.erase(part);
  };
  read_part(archive, kMainPart, {on_sheet});
  if (sheets.empty()) throw Unreadable("the workbook has no sheet.");
  if (std::ranges::count(archive.files(), strings_part) > 0) read_strings(*this, strings_part);
  if (std::ranges::count(archive.files(), styles_part) > 0) read_styles(*this, styles_part);
}

std::string_view Workbook::cell_text(std::string_view type, std::size_t style,
                                     std::string& value) const {
  if (value.empty()) return {};
  if (type == "b") return value == "0" ? "FALSE" : "TRUE";
  if (type == "s") {
    const std::size_t index = to_index(value);
    if (index >= string_ends.size()) throw Unreadable("the workbook is damaged. Save it again.");
    const std::size_t begin = index == 0 ? 0 : string_ends[index - 1];
    return std::string_view(strings).substr(begin, string_ends[index] - begin);
  }
  double number = 0;
  const char* const end = value.data() + value.size();
  if ((type.empty() || type == "n") && std::from_chars(value.data(), end, number).ptr == end) {
    const bool is_date =
        style < date_styles.size() && date_styles[style] && number >= 0 && number < 2.9e6;
    const bool is_whole = value.find_first_not_of("0123456789") == std::string::npos;
    // A spreadsheet shows 15 digits; the rest is the noise of binary fractions.
    if (is_date || !is_whole) {
      value = is_date ? date_text(number, counts_from_1904) : fmt::format("{:.15g}", number);
    }
  }
  unescape(value);
  return value;
}

bool is_workbook(const Archive& archive) {
  const auto has = [&](const std::string& part) {
    return std::ranges::count(archive.files(), part) > 0;
  };
  if (has(kMainPart)) return true;
  if (has("[Content_Types].xml") || (has("mimetype") && has("content.xml"))) {
    throw Unreadable(
        "this is an office document, but not an xlsx workbook. Save it as .xlsx or CSV.");
  }
  return false;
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
  const std::vector<Weight> weights = weigh_sheets(book, request);
  const auto sheet = weights.empty() ? 0 : find_data_sheet(weights);
  if (!sheet) {
    throw Unreadable(fmt::format(
        "more than one of the sheets {} could be the data. Choose one with --sheet NAME.",
        listed(names)));
  }
  auto table = open_sheet(book, *sheet, name);
  if (weights.size() > 1) {
    table->add_note(
        fmt::format("took this of the sheets {}; --sheet chooses another.", listed(names)));
  }
  return table;
}

}  // namespace bayesift::io
