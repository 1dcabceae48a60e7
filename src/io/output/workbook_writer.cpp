#include "io/output/workbook_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "bayesift/errors.hpp"
#include "bayesift/wording.hpp"
#include "io/columns/numbers.hpp"
#include "io/formats/sheet_values.hpp"

namespace bayesift::io {
namespace {

// What Excel and LibreOffice can hold.
constexpr std::size_t kMostRows = 1'048'576;
constexpr std::size_t kMostColumns = 16'384;
constexpr std::size_t kLongestCell = 32'767;
constexpr std::size_t kMostDigits = 15;
/// A sheet must stay below the limit of a zip file without Zip64.
constexpr std::uint64_t kLargestSheet = 4'000'000'000;

constexpr std::size_t kSheetBlockBytes = 64 << 10;
constexpr std::size_t kNarrowest = 10;
constexpr std::size_t kWidest = 80;

/// Indices into the <cellXfs> below.
enum Style : char { kNumber = '0', kText, kHeading, kDay, kMoment, kTime };

constexpr std::string_view kDeclaration =
    "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";

constexpr std::array<std::pair<const char*, std::string_view>, 5> kFixedParts = {{
    {"[Content_Types].xml",
     R"(<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/xl/workbook.xml"
 ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml"
 ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"/>
<Override PartName="/xl/styles.xml"
 ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.styles+xml"/>
</Types>)"},
    {"_rels/.rels",
     R"(<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="rId1" Target="xl/workbook.xml"
 Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/>
</Relationships>)"},
    {"xl/workbook.xml",
     R"(<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"
 xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
<bookViews><workbookView/></bookViews>
<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets>
</workbook>)"},
    {"xl/_rels/workbook.xml.rels",
     R"(<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="rId1" Target="worksheets/sheet1.xml"
 Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/>
<Relationship Id="rId2" Target="styles.xml"
 Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/styles"/>
</Relationships>)"},
    // Number format 49 is text, which keeps a cell from becoming a formula when it is edited.
    {"xl/styles.xml",
     R"(<styleSheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">
<numFmts count="3"><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/>
<numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/>
<numFmt numFmtId="166" formatCode="[hh]:mm:ss"/></numFmts>
<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="6"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="49" fontId="1" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>
<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="165" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="166" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>)"},
}};

constexpr std::string_view kSheetStart =
    R"(<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">
<sheetViews><sheetView workbookViewId="0">
<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>
</sheetView></sheetViews>)";

/// A packed cell is its type in a byte, its size and its text. This byte ends a row.
constexpr char kRowEnd = -1;

template <class OnCell, class OnRowEnd>
void unpack(std::string_view rows, OnCell on_cell, OnRowEnd on_row_end) {
  while (!rows.empty()) {
    const char kind = rows[0];
    rows.remove_prefix(1);
    if (kind == kRowEnd) {
      on_row_end();
      continue;
    }
    std::size_t size = 0;
    std::memcpy(&size, rows.data(), sizeof size);
    on_cell(rows.substr(sizeof size, size), static_cast<CellType>(kind));
    rows.remove_prefix(sizeof size + size);
  }
}

std::string column_widths(std::string_view rows) {
  std::vector<std::size_t> widths;
  std::size_t column = 0;
  const auto widen = [&](std::string_view text, CellType) {
    if (column == widths.size()) widths.push_back(kNarrowest);
    widths[column] = std::clamp(text.size() + 2, widths[column], kWidest);
    ++column;
  };
  unpack(rows, widen, [&] { column = 0; });
  std::string xml;
  for (column = 1; column <= widths.size(); ++column) {
    xml += fmt::format(R"(<col min="{0}" max="{0}" width="{1}" customWidth="1"/>)", column,
                       widths[column - 1]);
  }
  return xml.empty() ? "" : "<cols>" + xml + "</cols>";
}

/// "A" for 0, "AA" for 26.
std::string column_letters(std::size_t column) {
  return (column < 26 ? "" : column_letters(column / 26 - 1)) +
         static_cast<char>('A' + column % 26);
}

/// Returns the length in UTF-16 units, which is what a spreadsheet counts.
std::size_t cell_length(std::string_view text) {
  std::size_t units = 0;
  for (const std::uint8_t byte : text) units += byte >= 0xF0 ? 2 : (byte & 0xC0) != 0x80 ? 1 : 0;
  return units;
}

/// A spreadsheet would round a longer number, such as the id of a tweet.
bool fits_as_number(std::string_view text) {
  if (!is_json_number(text)) return false;
  if (text.find_first_of(".eE") == text.npos) return text.size() <= kMostDigits;
  return parse_number(text, DecimalMark::point).has_value();
}

/// What XML cannot hold is written as _xHHHH_, and so is the start of what looks like that.
void append_escaped(std::string& xml, std::string_view text) {
  std::size_t copied = 0;
  const auto replace = [&](std::size_t at, std::size_t size, std::string_view escape) {
    xml.append(text.substr(copied, at - copied)).append(escape);
    copied = at + size;
  };
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<std::uint8_t>(text[at]);
    if (byte == '&' || byte == '<' || byte == '>') {
      replace(at, 1, byte == '&' ? "&amp;" : byte == '<' ? "&lt;" : "&gt;");
    } else if (byte < ' ' && byte != '\n' && byte != '\t') {
      replace(at, 1, byte == '\r' ? "&#13;" : fmt::format("_x{:04X}_", byte));
    } else if (byte == '_' && starts_like_escape(text.substr(at))) {
      replace(at, 1, "_x005F_");
    } else if (byte == 0xEF && (text.substr(at, 3) == "\uFFFE" || text.substr(at, 3) == "\uFFFF")) {
      replace(at, 3, text.substr(at, 3) == "\uFFFE" ? "_xFFFE_" : "_xFFFF_");
    }
  }
  xml += text.substr(copied);
}

}  // namespace

void WorkbookWriter::pack_cell(std::string& out, std::string_view text, CellType type) {
  const std::size_t size = text.size();
  out += static_cast<char>(type);
  out.append(reinterpret_cast<const char*>(&size), sizeof size).append(text);
}

void WorkbookWriter::pack_row_end(std::string& out) { out += kRowEnd; }

WorkbookWriter::WorkbookWriter(Write write, std::string name)
    : zip_(".zip", std::move(write)), name_(std::move(name)) {}

void WorkbookWriter::write(std::string_view rows) {
  if (has_started_) return write_rows(rows);
  first_rows_ += rows;
  if (first_rows_.size() >= kSheetBlockBytes) start();
}

void WorkbookWriter::finish() {
  if (!has_started_) start();
  xml_ += "</sheetData></worksheet>";
  flush();
  zip_.finish();
}

void WorkbookWriter::start() {
  has_started_ = true;
  for (const auto& [path, xml] : kFixedParts) {
    zip_.start_file(path);
    zip_.write(kDeclaration);
    zip_.write(xml);
  }
  zip_.start_file("xl/worksheets/sheet1.xml");
  xml_.append(kDeclaration).append(kSheetStart);
  xml_.append(column_widths(first_rows_)).append("<sheetData>");
  write_rows(std::exchange(first_rows_, {}));
}

void WorkbookWriter::write_rows(std::string_view rows) {
  const auto on_cell = [&](std::string_view text, CellType type) {
    if (column_ == 0) {
      if (++row_ > kMostRows) {
        refuse(fmt::format("a sheet holds {} rows, and there are more", grouped(kMostRows)));
      }
      row_number_ = std::to_string(row_);
      xml_.append("<row r=\"").append(row_number_).append("\">");
    }
    if (column_ == kMostColumns) {
      refuse(fmt::format("a sheet holds {} columns, and there are more", grouped(kMostColumns)));
    }
    if (!text.empty()) append_cell(text, type);
    ++column_;
  };
  unpack(rows, on_cell, [&] {
    if (std::exchange(column_, 0) > 0) xml_ += "</row>";
    if (xml_.size() >= kSheetBlockBytes) flush();
  });
}

void WorkbookWriter::append_cell(std::string_view text, CellType type) {
  xml_.append("<c r=\"").append(column_letters(column_)).append(row_number_).append("\" s=\"");
  const auto append_value = [&](Style style, std::string_view value) {
    xml_.append(1, style).append("\"><v>").append(value).append("</v></c>");
  };
  if (type != CellType::string && fits_as_number(text)) return append_value(kNumber, text);
  if (const auto days = type == CellType::date ? date_serial(text) : std::nullopt) {
    const Style style = text.find(':') == text.npos ? kDay : text[4] == '-' ? kMoment : kTime;
    return append_value(style, fmt::format("{}", *days));
  }
  if (text.size() > kLongestCell && cell_length(text) > kLongestCell) {
    refuse(fmt::format("cell {}{} would have {} characters, and a cell holds {}",
                       column_letters(column_), row_, grouped(cell_length(text)),
                       grouped(kLongestCell)));
  }
  xml_.push_back(row_ == 1 ? kHeading : kText);
  xml_ += R"(" t="inlineStr"><is><t xml:space="preserve">)";
  append_escaped(xml_, text);
  xml_ += "</t></is></c>";
}

void WorkbookWriter::flush() {
  sheet_bytes_ += xml_.size();
  if (sheet_bytes_ > kLargestSheet) refuse("a sheet holds 4 GB, and there is more");
  zip_.write(xml_);
  xml_.clear();
}

void WorkbookWriter::refuse(std::string_view problem) const {
  throw DataError(
      fmt::format("{}: {}. Write a .csv file, which has no such limit.", name_, problem));
}

}  // namespace bayesift::io
