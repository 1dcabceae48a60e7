#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace bayesift {
namespace {

thread_local bool inside_worker = false;

/// Keeps the exception with the lowest rank, so that the error reported does not depend on timing.
class FirstError {
 public:
  void capture(std::size_t rank) {
    const std::lock_guard lock(mutex_);
    if (error_ && rank_ < rank) return;
    error_ = std::current_exception();
    rank_ = rank;
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::mutex mutex_;
  std::exception_ptr error_;
  std::size_t rank_ = 0;
};

}  // namespace

unsigned worker_count(const Execution& execution) {
  return inside_worker ? 1 : execution.thread_limit();
}

void run_workers(unsigned workers, const std::function<void(unsigned)>& work) {
  FirstError error;
  const auto run = [&](unsigned worker) {
    const bool was_inside = std::exchange(inside_worker, true);
    try {
      work(worker);
    } catch (...) {
      error.capture(worker);
    }
    inside_worker = was_inside;
  };
  {
    std::vector<std::jthread> threads;
    try {
      for (unsigned worker = 1; worker < workers; ++worker) threads.emplace_back(run, worker);
    } catch (const std::system_error&) {
      // The workers that did start share the work.
    }
    run(0);
  }
  error.rethrow();
}

void parallel_for(const Execution& execution, std::string_view stage, std::size_t tasks,
                  const std::function<void(std::size_t, unsigned)>& work) {
  if (tasks == 0) return;
  if (tasks == 1) return work(0, 0);
  const bool reports = execution.on_progress && !inside_worker;
  std::atomic<std::size_t> next = 0;
  FirstError error;
  run_workers(std::min<std::size_t>(worker_count(execution), tasks), [&](unsigned worker) {
    for (std::size_t task = next++; task < tasks; task = next++) {
      try {
        if (reports && worker == 0) execution.on_progress({stage, task, tasks});
        work(task, worker);
      } catch (...) {
        error.capture(task);
        next = tasks;
      }
    }
  });
  error.rethrow();
}

}  // namespace bayesift
