#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/arena.hpp"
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
  std::string_view text;
  std::string_view label;
  std::vector<double> numbers;
  std::vector<std::string> categories;
  /// Of the row and its copies together.
  double weight = 0;
  std::uint64_t copies = 0;
  std::size_t tokens = 0;
  std::uint64_t hash = 0;
};

/// The distinct rows with the lowest hashes, as many as fit a budget. They do not depend on the
/// order in which rows are offered, and no copy of a row that stays is ever missed.
class RowSample {
 public:
  struct Offer {
    std::size_t row;
    std::uint64_t hash;
    std::size_t tokens;
  };

  /// The budget counts tokens; see cost_of.
  explicit RowSample(std::size_t budget) : budget_(budget) {}

  /// Offers some of `rows`. Safe to call from several threads at once.
  void offer(const Rows& rows, std::span<const Offer> offers);

  /// By ascending hash. Valid until the next call, and none may run meanwhile.
  std::span<const SampledRow> rows();

 private:
  /// Short rows cost more than their tokens. One huge row must not crowd out all the others.
  std::size_t cost_of(const SampledRow& row) const;
  void trim();

  const std::size_t budget_;
  std::mutex mutex_;
  /// Until they are trimmed, in no order, with copies, and up to twice the budget.
  std::vector<SampledRow> rows_;
  Arena texts_;
  std::size_t cost_ = 0;
  /// A row with a higher hash has been dropped.
  std::uint64_t highest_hash_ = UINT64_MAX;
};

}  // namespace bayesift
