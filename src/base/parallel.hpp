#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "bayesift/execution.hpp"

namespace bayesift {

/// How many workers a parallel call made from here would have. Inside one, that is 1.
unsigned worker_count(const Execution& execution);

/// Runs `work(worker)` on each of `workers` threads at once, worker 0 on the calling thread, and
/// waits for all. Rethrows the exception of the lowest worker that threw. Fewer workers run if the
/// system refuses a thread.
void run_workers(unsigned workers, const std::function<void(unsigned worker)>& work);

/// Runs `work(task, worker)` for each task below `tasks`, started in ascending order, and reports
/// progress under the name `stage`. `worker` is below worker_count(execution). After an exception
/// no new task starts, and that of the lowest task is rethrown.
void parallel_for(const Execution& execution, std::string_view stage, std::size_t tasks,
                  const std::function<void(std::size_t task, unsigned worker)>& work);

}  // namespace bayesift
