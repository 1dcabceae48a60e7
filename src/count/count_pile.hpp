#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "count/counts.hpp"

namespace bayesift {

/// Counts that come in parts, from any number of threads. A merge costs time and frees memory, so
/// parts are merged early only if they repeat each other or their words take too much room.
class CountPile {
 public:
  /// Holds at most about `memory` bytes, and spills the rest.
  CountPile(unsigned longest_phrase, std::uint64_t memory);

  /// What the tables that are to be added should be made within.
  const MemoryAllowance& allowance() const { return allowance_; }

  /// Adds the part that `count` makes. Safe to call from several threads at once. If it throws,
  /// counts are missing, and so `settle` throws the same.
  void add(const std::function<Counts()>& count, const Execution& execution);

  /// Takes the parts of `removed` out of these, and merges what is left. If that throws, neither
  /// pile changes. No other call may run meanwhile.
  const Counts& settle(CountPile& removed, const Execution& execution);

 private:
  bool should_merge() const;

  const unsigned longest_phrase_;
  const MemoryAllowance allowance_;
  const std::uint64_t most_word_bytes_;

  std::mutex mutex_;
  std::vector<Counts> parts_;
  /// Of the parts that other threads are merging.
  std::uint64_t word_bytes_elsewhere_ = 0;
  bool merging_shrinks_ = true;
  std::exception_ptr failure_;
};

}  // namespace bayesift
