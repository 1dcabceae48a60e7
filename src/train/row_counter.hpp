#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "count/learned_rows.hpp"
#include "count/row_buffer.hpp"
#include "count/sorted_runs.hpp"
#include "train/spilled_rows.hpp"

namespace bayesift {

/// A budget of kept rows that every row fits.
inline constexpr std::size_t kKeepAll = SIZE_MAX;

/// The budget of kept rows of a model of this kind, in tokens; see gather_rows.
std::size_t row_budget_of(Kind kind);

/// Takes in rows from any number of threads. It keeps as many as fit a budget and, unless all do,
/// counts them. To stay within Execution::memory_limit, a thread's buffer is counted whenever it
/// grows large, and the rows of it that may be kept are spilled.
class RowCounter {
 public:
  /// The arguments must outlive the counter.
  RowCounter(const Options& options, const Schema& schema, const Execution& execution,
             std::size_t row_budget);

  /// Several threads may call this at once.
  void add(const Rows& rows);

  // No other call may run during those below.

  void add(const LearnedRows& learned);

  /// Whether no row has been added.
  bool is_empty() const { return rows_ == 0 && kept_.empty(); }

  /// All that was added so far.
  LearnedRows learned();

 private:
  using SharedRows = std::shared_ptr<const KeptRows>;

  /// What one thread works with.
  struct Worker {
    Tokenizer tokenizer;
    RowBuffer buffer;
    std::thread::id last_user = {};
  };

  std::unique_ptr<Worker> borrow_worker();
  void flush(RowBuffer& buffer);
  void spill(RowBuffer& buffer);
  void take_back_spilled_rows();
  SharedRows gather(std::span<RowBuffer* const> buffers, std::span<const SharedRows> parts,
                    std::uint64_t highest_hash, const Execution& execution) const;
  void count_idle_buffers(bool spills);
  void count_the_rest();

  const Options& options_;
  const Schema& schema_;
  const Execution& execution_;
  /// This is for work that uses its input up, and so must not be stopped halfway.
  const Execution unwatched_;
  const std::size_t row_budget_;
  /// The bytes that each worker's buffer may take, and those at which it is best counted.
  const std::size_t largest_buffer_;
  const std::size_t quickest_buffer_;
  std::atomic<std::uint64_t> rows_ = 0;
  /// Roughly what the rows that were read would take of the budget.
  std::atomic<std::uint64_t> cost_ = 0;
  SortedRuns runs_;
  SpilledRows spilled_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_workers_;
  /// The rows that may be kept, in parts, but for those that are spilled or in the buffers.
  std::vector<SharedRows> kept_;
  std::uint64_t highest_hash_ = UINT64_MAX;
  /// The rows that are neither among the runs nor in the buffers.
  std::vector<SharedRows> uncounted_;
};

}  // namespace bayesift
