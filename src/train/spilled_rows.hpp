#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "base/spool.hpp"
#include "count/kept_rows.hpp"

namespace bayesift {

/// The rows that may yet be kept, while more rows are read. They are tightly coded, and go to a
/// temporary file past an allowance. Only their hashes and costs stay in memory.
class SpilledRows {
 public:
  SpilledRows(std::size_t budget, MemoryAllowance allowance)
      : budget_(budget), allowance_(std::move(allowance)) {}

  /// Several threads may call these two at once. `add` throws FileError if it cannot spill.
  void add(std::shared_ptr<const KeptRows> rows);
  /// No row with a higher hash can be kept.
  std::uint64_t highest_hash() const;

  bool is_empty() const { return parts_.empty(); }

  /// Moves out the rows that may still be kept, in a few parts.
  std::vector<std::shared_ptr<const KeptRows>> take(const Schema& schema,
                                                    const Execution& execution);

 private:
  struct Text {
    std::uint64_t hash;
    std::size_t cost;
  };

  const std::size_t budget_;
  const MemoryAllowance allowance_;
  std::unique_ptr<Spool> spool_ = std::make_unique<Spool>(allowance_);

  mutable std::mutex mutex_;
  std::vector<StoredBytes> parts_;
  /// The distinct texts with the lowest hashes that fit the budget, in order.
  Buffer<Text> texts_;
  std::uint64_t highest_hash_ = UINT64_MAX;
};

}  // namespace bayesift
