#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "bayesift/rows.hpp"
#include "text/word_key.hpp"

namespace bayesift {

/// The same for rows with the same tokens and cells, whatever their labels. A vector counts only
/// where there are no tokens, since an encoder may round a text's vector differently another time.
/// Hashes are saved in models, so this function is part of the file format.
std::uint64_t content_hash(std::span<const Key> tokens, const Rows& row);

/// A row of a RowList, together with its exact copies.
struct StoredRow {
  std::uint64_t hash;
  std::size_t tokens_end;
  std::size_t cells_end;
  /// The weight of one copy.
  double weight;
  std::uint64_t copies;
  /// The number of its label cell.
  std::uint32_t label;
  /// It is 0 for an ordinary row. Of the corrections of one text, the highest revision holds.
  std::uint32_t revision;

  bool is_correction() const { return revision != 0; }
  double total_weight() const { return weight * static_cast<double>(copies); }
};

/// Rows whose words and labels are numbers. Their owner says what the numbers stand for.
struct RowList {
  Buffer<StoredRow> rows;
  Buffer<std::uint32_t> tokens;
  /// The numeric and category cells and the vectors, as write_cells codes them.
  ByteWriter cells;

  std::size_t size() const { return rows.size(); }
  const StoredRow& operator[](std::size_t row) const { return rows[row]; }

  std::span<const std::uint32_t> tokens_of(std::size_t row) const {
    return {tokens.data() + (row == 0 ? 0 : rows[row - 1].tokens_end),
            tokens.data() + rows[row].tokens_end};
  }
  std::string_view cells_of(std::size_t row) const {
    const char* const all = cells.view().data();
    return {all + (row == 0 ? 0 : rows[row - 1].cells_end), all + rows[row].cells_end};
  }
};

/// Appends the numeric and category cells of the single `row`, and then its vector unless that is
/// all zeros: a signed byte for each number, scaled so that the largest is 127 or -127.
void write_cells(const Rows& row, ByteWriter& out);

/// Reads the cells of one row at a time.
class CellReader {
 public:
  explicit CellReader(const Schema& schema)
      : numbers_(schema.numeric.size()),
        categories_(schema.category.size()),
        vector_size_(schema.vector.size) {}

  /// The result is valid until the next call. Throws ModelError if `cells` are too few.
  Rows read(std::string_view cells);
  /// The bytes of the vector among those cells, which the result leaves out. It may be empty.
  std::string_view vector() const { return vector_; }

 private:
  std::vector<double> numbers_;
  std::vector<std::string_view> categories_;
  std::size_t vector_size_;
  std::string_view vector_;
};

}  // namespace bayesift
