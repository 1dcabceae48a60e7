// The scanner in any dialect, and all that is found from a delimited file. The first two bytes of
// the input make the choices.

#include <algorithm>
#include <array>

#include "io/formats/scanner.hpp"
#include "read_all.hpp"

namespace bayesift {
namespace {

/// Scanning up to the quick cut and then from it must give the records of one scan.
void check_cut(std::string_view text, const io::Dialect& dialect) {
  io::Records whole;
  io::Records first;
  io::Records second;
  scan(text, dialect, io::Extent::whole, whole);
  const bool is_sound = std::ranges::none_of(whole.list, &io::Record::fault);
  const std::string_view half = text.substr(0, text.size() / 2);
  const std::size_t cut = is_sound ? cut_quickly(half, dialect)
                                   : cut_exactly(half, dialect, io::Extent::complete_records);
  scan(text.substr(0, cut), dialect, io::Extent::whole, first);
  scan(text.substr(cut), dialect, io::Extent::whole, second);
  first.cells.insert(first.cells.end(), second.cells.begin(), second.cells.end());
  require(first.cells == whole.cells && first.lines + second.lines == whole.lines &&
          first.list.size() + second.list.size() == whole.list.size());
}

void fuzz(std::uint8_t choices, std::uint8_t style, std::string_view text) {
  constexpr std::array kDelimiters = {",", "\t", "::", ""};
  constexpr std::array kEncodings = {"utf-16le", "gbk", "cp1252", "iso-2022-jp"};
  check_cut(text, {kDelimiters.at(style % 4), (style & 4) != 0 ? '\0' : '"', (style & 8) != 0,
                   (style & 16) != 0, (style & 32) != 0});
  InputOptions input;
  if ((choices & 16) != 0) input.delimiter = kDelimiters.at(style % 4);
  if ((choices & 32) != 0) input.encoding = kEncodings.at(style >> 6);
  if (style % 16 == 13) input.skip_rows = 1;
  if (style % 16 == 14) input.where = {"1!="};
  if (style % 16 == 15) input.label_columns = {"2,3"};
  if ((choices & 64) != 0) input.header = (style & 128) != 0;
  read_all((choices & 128) != 0 ? "data.txt" : "data.csv", text, choices, input);
}

}  // namespace
}  // namespace bayesift

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size >= 2)
    bayesift::fuzz(data[0], data[1], {reinterpret_cast<const char*>(data) + 2, size - 2});
  return 0;
}
