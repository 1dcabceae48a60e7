#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/shards.hpp"
#include "bayesift/execution.hpp"
#include "count/row_buffer.hpp"
#include "count/row_list.hpp"
#include "count/word_list.hpp"

namespace bayesift {

/// What a row takes of a budget, however few its tokens are.
inline constexpr std::size_t kLeastCostOfRow = 8;

/// The rows that a model keeps: all of them, or those with the lowest hashes. The same rows give
/// the same object, in whatever order and parts they came.
struct KeptRows {
  /// The rows go by hash, then revision, label cell, weight and vector. A token is an index into
  /// `words`.
  RowList list;
  WordList words = WordList();
  /// The label cells, in byte order.
  std::vector<std::string> labels;
  /// No ordinary row with a higher hash is kept.
  std::uint64_t highest_hash = UINT64_MAX;

  /// The number of ordinary rows, with their copies.
  std::uint64_t ordinary_rows() const;
  /// What the rows take of a budget; see gather_rows.
  std::size_t cost() const;
  std::size_t cost_of_row(std::size_t row) const;
  /// The rows with the same hash as `first`, from that one on.
  Shard rows_of_text(std::size_t first) const;
  /// The rows with this hash.
  Shard find(std::uint64_t hash) const;
  /// The first words of a row, for a message.
  std::string quote(std::size_t row) const;
};

/// For each label cell of `kept`, a number that is equal for cells that name the same classes.
std::vector<Key> hash_label_sets(const KeptRows& kept, const Options& options);

/// Rows to gather from, with what their numbers stand for. It is a view of its origin.
struct RowSource {
  explicit RowSource(const KeptRows& kept);
  /// `sorted` are the words of `buffer`.
  RowSource(const RowBuffer& buffer, const SortedWords& sorted);

  const RowList* list;
  std::vector<std::string_view> labels;
  const WordList* words;
  /// The number that the tokens use for each of `words`. It is empty if that is its index.
  std::span<const std::uint32_t> own_numbers = {};
  std::uint64_t highest_hash = UINT64_MAX;
};

/// A row of a source, with the copies and the revision that it is to have.
struct RowChoice {
  std::uint32_t source;
  std::uint32_t row;
  std::uint64_t copies;
  std::uint32_t revision;
};

/// Chooses every row of `sources` as it is.
Buffer<RowChoice> every_row(std::span<const RowSource> sources);

/// Puts the `chosen` rows in order, and joins equal ones. Ordinary rows are kept from the lowest
/// hash on, while they fit the `budget` and every source has all its rows of that hash. A row costs
/// its tokens and cells. Corrections are always kept.
KeptRows gather_rows(std::span<const RowSource> sources, std::span<const RowChoice> chosen,
                     std::size_t budget, const Execution& execution);

}  // namespace bayesift
