#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "bayesift/input.hpp"
#include "io/output/packer.hpp"

namespace bayesift::io {

/// Streams an xlsx workbook of one sheet, whose first row is a header.
///
/// It takes rows in a packed form, which any thread can make, since the XML of a row depends on
/// its number. Throws DataError for more rows, more columns or a longer cell than a sheet holds.
class WorkbookWriter {
 public:
  static void pack_cell(std::string& out, std::string_view text, CellType type);
  static void pack_row_end(std::string& out);

  /// `name` is for messages.
  WorkbookWriter(Write write, std::string name);

  /// Takes whole packed rows.
  void write(std::string_view rows);
  void finish();

 private:
  void start();
  void write_rows(std::string_view rows);
  void append_cell(std::string_view text, CellType type);
  void flush();
  [[noreturn]] void refuse(std::string_view problem) const;

  Packer zip_;
  std::string name_;
  /// The first rows wait here, because the widths of the columns come before them.
  std::string first_rows_;
  bool has_started_ = false;
  std::string xml_;
  std::uint64_t sheet_bytes_ = 0;
  std::size_t row_ = 0;
  std::string row_number_;
  std::size_t column_ = 0;
};

}  // namespace bayesift::io
