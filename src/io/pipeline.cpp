#include "io/pipeline.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "base/parallel.hpp"

namespace bayesift::io {
namespace {

class Pipeline {
 public:
  Pipeline(const Sources& sources, const Reader::Visit& visit, const Reader::Visit& in_order,
           const Execution& execution)
      : sources_(sources),
        visit_(visit),
        in_order_(in_order),
        execution_(execution),
        collector_(sources.request.input.skip_bad_rows) {}

  Totals run(unsigned workers) {
    run_workers(workers, [this](unsigned worker) { work(worker); });
    return collector_.close();
  }

 private:
  struct Job {
    std::uint64_t number;
    Outcome outcome = {};
    bool is_parsed = false;
  };

  void work(unsigned worker) {
    Chunk chunk;
    BatchBuilder builder(sources_.request, sources_.schema, sources_.width);
    while (std::optional<Job> job = take(chunk, worker)) {
      try {
        if (!job->outcome.error) use(*job, chunk, builder, worker);
      } catch (...) {
        job->outcome.error = std::current_exception();
      }
      collector_.hand_in(job->number, std::move(job->outcome));
    }
  }

  /// One worker at a time fetches. If another is waiting when it is done, that one gets the chunk
  /// and it goes on: a slow step, such as decompressing, then never pauses and stays in one core's
  /// cache.
  std::optional<Job> take(Chunk& chunk, unsigned worker) {
    std::unique_lock lock(mutex_);
    ++waiting_;
    changed_.wait(lock, [&] { return passed_job_ || !is_fetching_; });
    --waiting_;
    if (passed_job_) {
      std::swap(chunk, passed_chunk_);
      return std::exchange(passed_job_, std::nullopt);
    }
    is_fetching_ = true;
    while (true) {
      lock.unlock();
      std::optional<Job> job = next_job(chunk, worker);
      lock.lock();
      changed_.notify_all();
      is_fetching_ = job && waiting_ > 0 && !passed_job_;
      if (!is_fetching_) return job;
      std::swap(chunk, passed_chunk_);
      passed_job_ = std::move(job);
    }
  }

  std::optional<Job> next_job(Chunk& chunk, unsigned worker) {
    Job job{taken_};
    try {
      report_progress(worker);
      if (!fetch(chunk, job)) return std::nullopt;
    } catch (...) {
      job.outcome.error = std::current_exception();
      has_ended_ = true;
    }
    ++taken_;
    return job;
  }

  bool fetch(Chunk& chunk, Job& job) {
    while (!has_ended_) {
      if (!source_) source_ = sources_.next_source();
      has_ended_ = !source_ || !await_input();
      if (has_ended_) break;
      job.outcome.source = source_;
      const Feed::Taken taken = source_->feed->take(chunk);
      bytes_read_ = bytes_before_ + source_->feed->table().consumed();
      job.is_parsed = taken == Feed::Taken::parsed;
      if (taken != Feed::Taken::nothing) return true;
      bytes_before_ = bytes_read_;
      source_.reset();
    }
    return false;
  }

  /// A failure must not go unheard behind a pipe that has nothing more to say.
  bool await_input() {
    while (!collector_.has_entered(taken_) && !collector_.has_failure() &&
           !source_->feed->ready(5)) {
    }
    return !collector_.has_failure();
  }

  void report_progress(unsigned worker) const {
    if (worker != 0 || !execution_.on_progress) return;
    execution_.on_progress({"reading", bytes_read_, sources_.bytes});
  }

  void use(Job& job, Chunk& chunk, BatchBuilder& builder, unsigned worker) {
    report_progress(worker);
    Outcome& outcome = job.outcome;
    if (!job.is_parsed) outcome.source->feed->table().parse(chunk);
    outcome.lines = chunk.records.lines;
    builder.start(outcome.source, chunk, outcome.diagnostics);
    while (std::optional<Batch> batch = builder.next()) {
      batch->worker = worker;
      if (visit_) visit_(*batch);
      if (in_order_) {
        const auto rows_before = collector_.wait_for_turn(job.number);
        if (!rows_before) return;
        batch->first_row = *rows_before + outcome.rows;
        in_order_(*batch);
      }
      outcome.rows += batch->rows.size();
    }
  }

  const Sources& sources_;
  const Reader::Visit& visit_;
  const Reader::Visit& in_order_;
  const Execution& execution_;
  Collector collector_;
  std::atomic<std::uint64_t> bytes_read_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  unsigned waiting_ = 0;
  bool is_fetching_ = false;
  std::optional<Job> passed_job_;
  Chunk passed_chunk_;

  // These belong to the worker that is fetching.
  std::shared_ptr<PlacedFeed> source_;
  bool has_ended_ = false;
  std::uint64_t taken_ = 0;
  std::uint64_t bytes_before_ = 0;
};

}  // namespace

Totals run_pipeline(const Sources& sources, const Reader::Visit& visit,
                    const Reader::Visit& in_order, const Execution& execution) {
  return Pipeline(sources, visit, in_order, execution).run(worker_count(execution));
}

}  // namespace bayesift::io
