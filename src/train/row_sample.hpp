#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "bayesift/options.hpp"
#include "bayesift/rows.hpp"
#include "text/word_key.hpp"

namespace bayesift {

/// The same for rows with the same tokens and cells, whatever their labels.
std::uint64_t content_hash(std::span<const Key> tokens, const Rows& row);

/// Gives one hash to a row and its copies: rows with the same content and classes, however their
/// labels are written. One for each thread.
class RowHasher {
 public:
  /// `options` must outlive the hasher.
  explicit RowHasher(const Options& options) : options_(options) {}

  std::uint64_t operator()(std::uint64_t content, std::string_view label_cell);

 private:
  const Options& options_;
  boost::unordered_flat_map<Key, Key> classes_by_cell_;
};

/// A distinct row, with what it stands for.
struct SampledRow {
  std::string text;
  std::string label;
  std::vector<double> numbers;
  std::vector<std::string> categories;
  /// Of the row and its copies together.
  double weight = 0;
  std::uint64_t copies = 0;
  std::size_t tokens = 0;
};

/// The distinct rows with the lowest hashes, as many as fit a budget. They do not depend on the
/// order in which rows are offered, and no copy of a row that stays is ever missed.
class RowSample {
 public:
  /// The budget counts tokens; see cost_of.
  explicit RowSample(std::size_t budget) : budget_(budget) {}

  /// Offers the single `row`, which has `tokens`.
  void offer(const Rows& row, std::span<const Key> tokens, RowHasher& hasher);
  void absorb(RowSample other);

  const std::map<std::uint64_t, SampledRow>& rows() const { return rows_; }

 private:
  /// Short rows cost more than their tokens. One huge row must not crowd out all the others.
  std::size_t cost_of(const SampledRow& row) const;
  void trim();

  std::size_t budget_;
  std::size_t cost_ = 0;
  std::map<std::uint64_t, SampledRow> rows_;
  /// A row with a higher hash has been dropped.
  std::uint64_t highest_hash_ = UINT64_MAX;
};

}  // namespace bayesift
