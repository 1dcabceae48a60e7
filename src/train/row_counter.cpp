#include "train/row_counter.hpp"

#include <algorithm>
#include <deque>

#include "base/parallel.hpp"
#include "count/count_buffers.hpp"
#include "model/row_checks.hpp"

namespace bayesift {
namespace {

/// Larger buffers outgrow the caches, and save little merging. Many threads get more, so that each
/// has a useful share, up to what can be counted at once.
constexpr std::uint64_t kBytesOfAllBuffers = 384 << 20;
constexpr std::uint64_t kBytesOfOneAmongMany = 32 << 20;
constexpr std::uint64_t kBytesOfManyBuffers = 6ULL << 30;

constexpr std::size_t kSampleTokens = 1'400'000;

/// Of the memory limit, the buffers and the pile of counts get this much each. The rest is for the
/// program itself, the rows on their way, and the sample.
std::uint64_t share_of_memory(const Execution& execution) {
  return execution.memory_limit() / 8 * 3;
}

std::size_t buffer_limit(const Execution& execution) {
  const unsigned workers = worker_count(execution);
  const std::uint64_t quickest =
      std::clamp(workers * kBytesOfOneAmongMany, kBytesOfAllBuffers, kBytesOfManyBuffers);
  return std::min(quickest, share_of_memory(execution)) / workers;
}

}  // namespace

std::size_t sample_budget_of(Kind kind) {
  return kind == Kind::nbsvm ? SIZE_MAX : kind == Kind::automatic ? kSampleTokens : 0;
}

RowCounter::RowCounter(const Options& options, const Execution& execution,
                       std::size_t sample_budget)
    : options_(options),
      execution_(execution),
      unwatched_{.threads = execution.thread_limit()},
      sample_budget_(sample_budget),
      buffer_limit_(buffer_limit(execution)),
      runs_(longest_phrase(options), share_of_memory(execution)),
      sample_(sample_budget) {}

void RowCounter::add(const Rows& rows) { take_in(rows, true); }
void RowCounter::offer(const Rows& rows) { take_in(rows, false); }

void RowCounter::take_in(const Rows& rows, bool counted) {
  const std::vector<Shard> shards = shard_rows(rows);
  parallel_for(execution_, "reading", shards.size(), [&](std::size_t task, unsigned) {
    std::unique_ptr<Worker> worker = borrow_worker();
    for (std::size_t row = shards[task].begin; row < shards[task].end; ++row) {
      const auto keys = worker->tokenizer.scan(reads_text(options_.kind) ? rows.texts[row] : "");
      if (counted) worker->buffer.add(rows, row, keys, worker->tokenizer, options_);
      if (sample_budget_ == 0) continue;
      const std::uint64_t content = content_hash(keys, rows.slice(row, 1));
      worker->offers.push_back({row, worker->hasher(content, rows.labels[row]), keys.size()});
    }
    if (sample_budget_ != 0) sample_.offer(rows, worker->offers);
    worker->offers.clear();
    if (worker->buffer.is_full(options_)) {
      // The tokenizer goes first, as a huge text has made it huge too.
      worker = make_worker(std::move(worker->buffer));
      count_full_buffer(worker->buffer);
    }
    const std::lock_guard lock(mutex_);
    idle_workers_.push_back(std::move(worker));
  });
}

std::unique_ptr<RowCounter::Worker> RowCounter::make_worker(RowBuffer buffer) const {
  return std::make_unique<Worker>(Worker{Tokenizer(options_.text),
                                         std::move(buffer),
                                         RowHasher(options_),
                                         {},
                                         std::this_thread::get_id()});
}

std::unique_ptr<RowCounter::Worker> RowCounter::borrow_worker() {
  const std::thread::id self = std::this_thread::get_id();
  std::unique_ptr<Worker> worker;
  if (const std::lock_guard lock(mutex_); !idle_workers_.empty()) {
    // A thread's own worker is still in its cache.
    const auto own = std::ranges::find(idle_workers_, self, &Worker::last_user);
    if (own != idle_workers_.end()) std::swap(*own, idle_workers_.back());
    worker = std::move(idle_workers_.back());
    idle_workers_.pop_back();
  }
  if (!worker) worker = make_worker(RowBuffer(buffer_limit_));
  worker->last_user = self;
  return worker;
}

void RowCounter::add(Counts counts) {
  runs_.add([&] { return std::move(counts); }, unwatched_);
}

void RowCounter::count_full_buffer(RowBuffer& buffer) {
  const auto count = [&] {
    buffer.will_restart = true;
    Counts counts = count_buffers(std::array{&buffer}, options_, runs_.allowance(), {.threads = 1});
    buffer.restart();
    return counts;
  };
  runs_.add(count, unwatched_);
}

void RowCounter::count_idle_buffers() {
  const auto count = [&] {
    std::deque<RowBuffer> taken;
    std::vector<RowBuffer*> buffers;
    for (const auto& worker : std::exchange(idle_workers_, {})) {
      buffers.push_back(&taken.emplace_back(std::move(worker->buffer)));
    }
    return count_buffers(buffers, options_, runs_.allowance(), unwatched_);
  };
  std::erase_if(idle_workers_, [](const auto& worker) { return worker->buffer.labels.empty(); });
  if (!idle_workers_.empty()) runs_.add(count, unwatched_);
}

const Counts& RowCounter::counts() {
  RowCounter none(options_, execution_, 0);
  return counts_without(none);
}

const Counts& RowCounter::counts_without(RowCounter& removed) {
  count_idle_buffers();
  removed.count_idle_buffers();
  return runs_.settle(removed.runs_, execution_);
}

}  // namespace bayesift
