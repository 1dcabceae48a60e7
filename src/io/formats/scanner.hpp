#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "io/bytes/stream.hpp"
#include "io/formats/records.hpp"

namespace bayesift::io {

/// How delimited text is written. The default is plain lines.
struct Dialect {
  /// The delimiter is empty if a record has one cell.
  std::string delimiter = {};
  /// The quote is 0 if nothing is quoted. It opens a cell only at the cell's start, and inside one
  /// it is doubled.
  char quote = 0;
  /// Inside quotes, a backslash also escapes a quote or a backslash.
  bool backslash = false;
  /// The spaces before a cell are not part of it.
  bool padded = false;
  /// LF and CRLF always end a line. Without this, a CR alone is text.
  bool cr_ends_line = false;
};

struct Scan {
  /// How many bytes the records take.
  std::size_t length = 0;
  std::size_t quoted_cells = 0;
  /// The number of quoted cells that hold an escaped quote.
  std::size_t escaped_cells = 0;
};

/// Replaces `records` with those of `bytes`, into which they point. A record whose quotes are wrong
/// gets a fault and ends with the line on which the quote opened, so it swallows no other.
Scan scan(std::string_view bytes, const Dialect& dialect, Extent extent, Records& records);

/// The length of the records that `scan` would give.
std::size_t cut_exactly(std::string_view bytes, const Dialect& dialect, Extent extent);

/// The length of some complete records at the start of `bytes`, found by looking at little more
/// than the last of them; 0 if there is none. This lets threads scan chunks side by side. After a
/// record with wrong quotes it may be wrong too.
std::size_t cut_quickly(std::string_view bytes, const Dialect& dialect);

/// Whether the lines of `sample` end in a CR alone.
bool has_cr_lines(std::string_view sample);

}  // namespace bayesift::io
