#pragma once

#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "count/row_buffer.hpp"
#include "count/sorted_runs.hpp"
#include "train/row_sample.hpp"

namespace bayesift {

/// Takes in rows from any number of threads, and keeps their counts and a sample of them. It stays
/// within Execution::memory_limit: a thread's buffer is counted whenever it grows large.
class RowCounter {
 public:
  /// With a `sample_budget` of 0 there is no sample. The arguments must outlive the counter.
  RowCounter(const Options& options, const Execution& execution, std::size_t sample_budget);

  /// Safe to call from several threads at once.
  void add(const Rows& rows);
  /// The same, but the rows are only sampled.
  void offer(const Rows& rows);
  void add(Counts counts);

  /// The counts so far. No other call may run meanwhile, here and below.
  const Counts& counts();
  /// The same, after taking out for good all that `removed` holds. See SortedRuns::settle.
  const Counts& counts_without(RowCounter& removed);
  std::span<const SampledRow> sample() { return sample_.rows(); }

 private:
  struct Worker {
    Tokenizer tokenizer;
    RowBuffer buffer;
    RowHasher hasher;
    std::vector<RowSample::Offer> offers = {};
    std::thread::id last_user = {};
  };

  void take_in(const Rows& rows, bool counted);
  std::unique_ptr<Worker> make_worker(RowBuffer buffer) const;
  std::unique_ptr<Worker> borrow_worker();
  void count_full_buffer(RowBuffer& buffer);
  void count_idle_buffers();

  const Options& options_;
  const Execution& execution_;
  /// For work that uses its input up, and so must not be stopped halfway.
  const Execution unwatched_;
  const std::size_t sample_budget_;
  /// In bytes, for each worker.
  const std::size_t buffer_limit_;
  SortedRuns runs_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_workers_;
  RowSample sample_;
};

/// The budget of the sample that a model of this kind needs.
std::size_t sample_budget_of(Kind kind);

}  // namespace bayesift
