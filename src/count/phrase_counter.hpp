#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "count/count_table.hpp"
#include "count/row_buffer.hpp"

namespace bayesift {

/// A buffer, with the way from its own numbering to that of the table being made.
struct NumberedBuffer {
  RowBuffer* buffer;
  /// For each word of the table; KeyNumbers::kAbsent where the buffer lacks it.
  Buffer<std::uint32_t> own_number = {};
  std::vector<std::vector<std::uint32_t>> classes_of_label = {};
};

/// Counts words and phrases. Each token is filed under its word as one integer that holds the words
/// after it and its row; sorting a word's integers then lays its phrases out in record order.
CountTable count_phrases(std::span<const NumberedBuffer> buffers, WordList words,
                         std::size_t classes, const Options& options,
                         const MemoryAllowance& allowance, const Execution& execution);

}  // namespace bayesift
