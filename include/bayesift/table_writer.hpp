#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/input.hpp"
#include "bayesift/output.hpp"

namespace bayesift {

/// A column whose name starts with this marks delimited text as ours. A Reader then takes off the
/// apostrophes that keep its cells from being run as formulas, so every text comes back as it was.
inline constexpr std::string_view kOwnColumnPrefix = "bayesift_";

/// A cell to write. Its text is UTF-8.
struct TableCell {
  std::string_view text;
  /// A workbook stores a `number` or a `date` as one, and JSON Lines a `number`. All else is text.
  CellType type = CellType::string;
};

/// Streams rows of cells to a sink, in the format and with the compression that its name or
/// `options.format` says. One thread at a time may use it.
///
/// Throws UsageError for a name such as x.parquet, DataError for what a sheet cannot hold, and
/// whatever the sink throws.
class TableWriter {
 public:
  /// Of the options, `format`, `raw_cells` and `bom` apply.
  TableWriter(Sink sink, std::vector<std::string> columns, const OutputOptions& options = {});
  TableWriter(TableWriter&&) noexcept;
  TableWriter& operator=(TableWriter&&) noexcept;
  ~TableWriter();

  /// Takes one cell for each column.
  void add(std::span<const TableCell> row);
  /// The output is not complete before this.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bayesift
