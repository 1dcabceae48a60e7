#include <utility>

#include "bayesift/sheets.hpp"
#include "io/bytes/unpack.hpp"
#include "io/formats/folder.hpp"
#include "io/formats/workbook.hpp"

namespace bayesift {

std::vector<std::string> list_sheets(const Source& file) {
  io::Stream stream = io::open_stream(file, false);
  if (io::is_compressed(stream.peek(io::kMagicBytes))) stream = io::decompressed(std::move(stream));
  if (!io::is_archive(stream.peek(io::kMagicBytes))) return {};
  io::Archive archive(std::move(stream), "");
  if (!io::is_workbook(archive)) return io::tables_in(archive);
  std::vector<std::string> names;
  const io::Workbook book(std::move(archive));
  for (const io::Workbook::Sheet& sheet : book.sheets) {
    if (!sheet.is_hidden) names.push_back(sheet.name);
  }
  return names;
}

}  // namespace bayesift
