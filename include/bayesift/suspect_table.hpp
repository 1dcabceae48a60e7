#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/audit.hpp"
#include "bayesift/execution.hpp"
#include "bayesift/input.hpp"
#include "bayesift/output.hpp"
#include "bayesift/rows.hpp"

namespace bayesift {

/// Labelled rows with all their columns, so that those which an audit suspects can be written out,
/// edited in a spreadsheet and read again.
class SuspectTable {
 public:
  /// Reads every row into memory.
  explicit SuspectTable(Reader& reader, const Execution& execution = {});

  /// The rows to audit.
  Rows rows() const { return dataset_.rows(); }

  /// Writes "bayesift_row", the row's number from 1; the input's columns; "suggested" and
  /// "confidence". Throws as TableWriter does.
  void write(std::span<const Suspect> suspects, const Sink& sink,
             const OutputOptions& options = {}) const;

 private:
  /// Adds the column if there is none.
  std::size_t column_named(const std::string& name);
  void keep(const Batch& batch, std::size_t row);

  std::vector<std::string> columns_;
  /// Where a model of these rows looks for their text and their label.
  std::optional<std::size_t> text_column_;
  std::optional<std::size_t> label_column_;
  Dataset dataset_;
  /// Row after row, the cells end to end, where each ends, and its type.
  std::string cells_;
  std::vector<std::size_t> ends_ = {0};
  std::vector<CellType> types_;
};

}  // namespace bayesift
