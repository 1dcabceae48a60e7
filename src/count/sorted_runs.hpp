#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "count/counts.hpp"

namespace bayesift {

/// Of the memory limit, the rows that are being counted and the sorted runs get this much each. The
/// rest is for the program itself, the rows on their way, and the kept rows.
std::uint64_t share_of_memory(const Execution& execution);

/// Count tables that come one at a time, from any number of threads, as the runs of an external
/// sort do. A merge costs time and frees memory, so runs are merged early only if they repeat each
/// other or their words take too much room.
class SortedRuns {
 public:
  /// Holds at most about `memory` bytes, of which `most_record_bytes` are records, and spills the
  /// rest.
  SortedRuns(unsigned longest_phrase, std::uint64_t memory,
             std::uint64_t most_record_bytes = UINT64_MAX);

  /// The tables that are to be added should be made within this allowance.
  const MemoryAllowance& allowance() const { return allowance_; }

  /// Adds the run that `count` makes. Safe to call from several threads at once. If it throws,
  /// counts are missing, and so `merge` throws the same.
  void add(const std::function<Counts()>& count, const Execution& execution);

  /// The counts of all the runs. No other call may run during this or those below.
  Counts merge(const Execution& execution);

  void clear() { runs_.clear(); }

  /// Throws what an `add` threw, if one did.
  void require_whole() const;

 private:
  bool should_merge() const;

  const unsigned longest_phrase_;
  const MemoryAllowance allowance_;
  const std::uint64_t most_word_bytes_;

  std::mutex mutex_;
  std::vector<Counts> runs_;
  /// The memory of the words of the runs that other threads are merging.
  std::uint64_t word_bytes_elsewhere_ = 0;
  bool merging_shrinks_ = true;
  std::exception_ptr failure_;
};

}  // namespace bayesift
