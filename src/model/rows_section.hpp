#pragma once

#include <optional>

#include "base/stored_bytes.hpp"
#include "count/learned_rows.hpp"

namespace bayesift {

/// What the last section of a model that keeps rows holds.
struct RowsSection {
  KeptRows kept;
  /// The classes of LearnedRows::counts, if there are such counts.
  std::optional<ClassTallies> counted_classes;
};

StoredBytes write_rows_section(const LearnedRows& learned, const Execution& execution);

/// Throws ModelError if the bytes are malformed.
RowsSection read_rows_section(const StoredBytes& bytes, const Schema& schema,
                              const Execution& execution);

}  // namespace bayesift
