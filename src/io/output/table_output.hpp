#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "bayesift/output.hpp"
#include "io/output/packer.hpp"
#include "io/output/workbook_writer.hpp"

namespace bayesift::io {

/// The way from cells to the bytes of a sink: it chooses the format by the options and the sink's
/// name, and compresses. Threads may encode rows at once, each into its own string; one at a time
/// writes those.
class TableOutput {
 public:
  /// Throws UsageError if the name promises another format than would be written.
  TableOutput(Sink sink, const OutputOptions& options);

  /// The format is never `automatic`. For JSON Lines, which have no cells, use only `write`.
  OutputFormat format() const { return format_; }

  /// Call it before any row is encoded.
  std::string header(std::span<const std::string> names);
  void add_cell(std::string& out, std::string_view text, CellType type = CellType::string) const;
  void add_probability(std::string& out, double probability) const;
  /// A row has at least one cell.
  void end_row(std::string& out) const;

  /// Takes whole rows.
  void write(std::string_view rows);
  void finish();

 private:
  Sink sink_;
  OutputFormat format_;
  char delimiter_;
  bool has_raw_cells_;
  bool has_bom_;
  /// Whether a Reader will take the apostrophes off again.
  bool is_marked_ = false;
  mutable std::atomic<std::uint64_t> guarded_cells_ = 0;
  std::optional<Packer> compressor_;
  std::optional<WorkbookWriter> workbook_;
};

}  // namespace bayesift::io
