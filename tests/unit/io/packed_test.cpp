// Workbooks and archives, whole and damaged. The sanitizers run these too.

#include <archive.h>
#include <archive_entry.h>
#include <gmock/gmock.h>

#include <map>
#include <random>
#include <string>
#include <vector>

#include "bayesift/errors.hpp"
#include "bayesift/input.hpp"
#include "bayesift/table_writer.hpp"
#include "io/bytes/encoding.hpp"
#include "io/output/packer.hpp"

namespace bayesift {
namespace {

using Cells = std::vector<std::string>;
using Parts = std::map<std::string, std::string>;
using testing::ElementsAre;

/// The cells of every row, end to end.
Cells cells_of(std::string_view bytes, const InputOptions& input = {}) {
  Reader reader = Reader::for_predicting({{"data.csv", bytes}}, input, Schema{.text = {"text"}});
  Cells cells;
  reader.read({}, [&](const Batch& batch) {
    cells.insert(cells.end(), batch.cells.begin(), batch.cells.end());
  });
  return cells;
}

/// Damage may give any rows, or one of the library's errors.
void expect_no_harm(std::string_view bytes, const InputOptions& input = {}) {
  try {
    for (const std::string& cell : cells_of(bytes, input)) EXPECT_TRUE(io::is_utf8(cell));
  } catch (const Error& error) {
    EXPECT_EQ(printable(error.what()), error.what());
  }
}

std::string packed(std::string_view ending, const Parts& parts) {
  std::string bytes;
  io::Packer packer(ending, [&](std::string_view more) { bytes += more; });
  for (const auto& [path, content] : parts) {
    packer.start_file(path.c_str());
    packer.write(content);
  }
  packer.finish();
  return bytes;
}

/// A folder of one text, with a hard link and a symbolic link to it.
std::string tar_with_links() {
  std::string bytes(16 << 10, '\0');
  std::size_t size = 0;
  archive* writer = archive_write_new();
  archive_write_set_format_ustar(writer);
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
  for (const std::string_view path : {"a/file", "b/hard", "b/soft"}) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, std::string(path).c_str());
    archive_entry_set_filetype(entry, path == "b/soft" ? AE_IFLNK : AE_IFREG);
    if (path == "a/file") archive_entry_set_size(entry, 3);
    if (path == "b/hard") archive_entry_set_hardlink(entry, "a/file");
    if (path == "b/soft") archive_entry_set_symlink(entry, "../a/file");
    archive_write_header(writer, entry);
    archive_write_data(writer, "red", 3);
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes.substr(0, size);
}

const Parts kWorkbook = {
    {"[Content_Types].xml", "<Types/>"},
    {"_rels/.rels", R"(<R><L Type="/officeDocument" Target="/x/Book%31.xml"/></R>)"},
    {"x/_rels/book1.xml.rels",
     R"(<R><L Id="1" Type="/worksheet" Target="../sheet"/><L Type="/styles" Target="styles"/>
        <L Type="/sharedStrings" Target="strings"/></R>)"},
    {"x/book1.xml",
     R"(<workbook><workbookPr date1904="1"/><sheet name="S" r:id="1"/>
        <calcPr fullCalcOnLoad="1"/></workbook>)"},
    {"x/strings", "<sst><si><t>text</t></si><si><t>_xD83D__xDE0D_ _xD83D_ _x00</t></si></sst>"},
    {"x/styles",
     R"x(<s><numFmts><numFmt numFmtId="164" formatCode="&quot;é&quot;00\-0_€[Red];0"/></numFmts>
        <cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="22"/><xf numFmtId="10"/><xf numFmtId="46"/>
        </cellXfs></s>)x"},
    {"sheet",
     R"(<w><row><c t="s"><v>0</v></c><c t="str"><v>note</v></c></row>
        <row><c t="s"><v>1</v></c><c s="1"><v>12</v></c></row>
        <row><c r="B3" s="2"><v>43860.5</v></c></row>
        <row><c s="3"><v>0.25</v></c><c s="4"><v>1.5</v></c></row>
        <row><c t="d"><v>2024-01-31T00:00:00Z</v></c><c><f>A5</f><v>0</v></c></row>
        <x:mergeCell ref="A2:A3"/></w>)"},
};

TEST(Workbook, GivesCellsAsTheyAreShown) {
  EXPECT_THAT(cells_of(packed(".zip", kWorkbook)),
              ElementsAre("😍 \uFFFD _x00", "é01-2", "😍 \uFFFD _x00", "2024-01-31 12:00:00",
                          "25.00%", "36:00:00", "2024-01-31", "=A5"));
}

TEST(Workbook, DamageToAnyPartDoesNoHarm) {
  const Cells pieces = {"", "9", "99999999999", "-", "e308", "ZZZZ", "\\", "_", "[", "%", ":", "."};
  std::mt19937 random(1);
  for (const auto& [path, xml] : kWorkbook) {
    for (std::size_t at = 0; at < xml.size(); ++at) {
      Parts parts = kWorkbook;
      parts[path].replace(at, random() % 2, pieces[random() % pieces.size()]);
      expect_no_harm(packed(".zip", parts));
    }
  }
}

TEST(Archive, ALinkStandsForItsFile) {
  EXPECT_THAT(cells_of(tar_with_links()),
              ElementsAre("a/file", "red", "a", "b/hard", "red", "b", "b/soft", "red", "b"));
}

TEST(Archive, ThatIsCutShortIsRefusedAndOtherDamageDoesNoHarm) {
  const Parts table = {{"a.csv", "text,id\nred,1\nblue,2\n"}};
  Cells files = {tar_with_links()};
  for (const char* ending : {".zip", ".gz", ".zst", ".xz", ".bz2"}) {
    files.push_back(packed(ending, table));
    EXPECT_THAT(cells_of(files.back()), ElementsAre("red", "1", "blue", "2")) << ending;
  }
  for (const std::string& whole : files) {
    const bool is_tar = whole.size() > 1024;
    for (std::size_t at = 0; at < whole.size(); at += is_tar ? 16 : 1) {
      std::string damaged = whole;
      damaged[at] ^= '\x81';
      expect_no_harm(damaged);
      // Less would not be told from text, and half of a tar file's end mark is enough.
      if (at < (is_tar ? 512 : 10) || (is_tar && at >= whole.size() - 512)) continue;
      EXPECT_THROW(cells_of(whole.substr(0, at)), DataError) << whole.substr(0, 2) << at;
    }
  }
}

TEST(Encoding, AnyBytesDoNoHarm) {
  std::mt19937 random(1);
  for (const char* encoding : {"cp1252", "cp949", "gb18030", "iso-2022-jp", "utf-16"}) {
    for (int turn = 0; turn < 100; ++turn) {
      std::string bytes(random() % 40, '\n');
      for (char& byte : bytes) byte = random() % 8 == 0 ? '\n' : static_cast<char>(random());
      expect_no_harm(bytes, {.encoding = encoding, .skip_bad_rows = true});
    }
  }
}

TEST(TableWriter, WhatItWritesIsReadBack) {
  const Cells texts = {"=1", "'=1", "'", "@a,\"b\"\r\n", "\x01_x0041_ <&>", "007", "é😍"};
  for (const char* name : {"a.csv", "a.tsv.gz", "a.xlsx", "a.jsonl.zst"}) {
    std::string bytes;
    TableWriter writer({[&](std::string_view more) { bytes += more; }, name},
                       {"text", "bayesift_day"});
    Cells expected;
    for (const std::string& text : texts) {
      writer.add(std::vector<TableCell>{{text}, {"2024-01-31 13:05:00", CellType::date}});
      expected.insert(expected.end(), {text, "2024-01-31 13:05:00"});
    }
    writer.finish();
    EXPECT_EQ(cells_of(bytes), expected) << name;
  }
}

TEST(TableWriter, RefusesWhatItCannotWrite) {
  EXPECT_THROW(TableWriter({.name = "a.parquet"}, {"a"}), UsageError);
  TableWriter writer({.name = "a.xlsx"}, {"a"});
  EXPECT_THROW(writer.add({}), UsageError);
  EXPECT_THROW(writer.add(std::vector<TableCell>{{"\xFF"}}), DataError);
  TableWriter failing({[](std::string_view) { throw FileError("full"); }, "a.xlsx.gz"}, {"a"});
  EXPECT_THROW(failing.finish(), FileError);
}

TEST(Reader, StartsNoMoreThreadsThanItsMemoryAllows) {
  std::string lines;
  while (lines.size() < 4 << 20) lines += "one text a line\n";
  Reader reader = Reader::for_predicting({{"a.txt", lines}}, {}, Schema{});
  reader.read([](const Batch& batch) { EXPECT_EQ(batch.worker, 0U); }, {},
              {.max_memory = 32'000'000});
}

}  // namespace
}  // namespace bayesift
