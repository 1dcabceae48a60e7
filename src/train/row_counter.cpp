#include "train/row_counter.hpp"

#include <algorithm>
#include <utility>

#include "base/parallel.hpp"
#include "bayesift/system.hpp"
#include "count/count_buffers.hpp"
#include "model/row_checks.hpp"

namespace bayesift {
namespace {

/// Larger buffers outgrow the caches, and save little merging. Many threads get more, so that each
/// has a useful share, up to what can be counted at once.
constexpr std::uint64_t kBytesOfAllBuffers = 320 << 20;
constexpr std::uint64_t kBytesOfOneAmongMany = 32 << 20;
constexpr std::uint64_t kBytesOfManyBuffers = 6ULL << 30;

/// Models depend on this, so it is part of the file format.
constexpr std::size_t kKeptTokens = 1 << 24;

/// The kept rows take twice their budget while they are gathered.
constexpr std::uint64_t kBytesOfKeptRows = 2 * kKeptTokens * sizeof(std::uint32_t);

/// The runs are still there when the kept rows are gathered, and so make room for them.
std::uint64_t memory_of_runs(const Execution& execution, std::size_t row_budget) {
  const std::uint64_t limit = execution.memory_limit();
  const std::uint64_t kept = row_budget == 0 ? 0 : std::min(kBytesOfKeptRows, limit / 3 * 2);
  return share_of_memory({.max_memory = limit - kept});
}

/// The records are still there when the weights are made. With as many rows as are kept and as many
/// phrases as are scored, that takes this much besides.
std::uint64_t memory_of_records(const Execution& execution, std::size_t row_budget) {
  constexpr std::uint64_t kBytesOfWeighing = 256 << 20;
  const std::uint64_t limit = execution.memory_limit();
  return row_budget == 0 ? limit : std::max(limit - std::min(limit, kBytesOfWeighing), limit / 64);
}

/// A worker's part of `bytes`. A quarter is held back for copying out the rows that may be kept.
std::size_t buffer_limit(std::uint64_t bytes, std::size_t row_budget, const Execution& execution) {
  const std::uint64_t all = std::min({bytes, kBytesOfManyBuffers, share_of_memory(execution)});
  return (row_budget == 0 ? all : all / 4 * 3) / worker_count(execution);
}

}  // namespace

std::size_t row_budget_of(Kind kind) {
  return kind == Kind::nbsvm ? kKeepAll : kind == Kind::automatic ? kKeptTokens : 0;
}

RowCounter::RowCounter(const Options& options, const Schema& schema, const Execution& execution,
                       std::size_t row_budget)
    : options_(options),
      schema_(schema),
      execution_(execution),
      unwatched_{.threads = execution.thread_limit(), .max_memory = execution.max_memory},
      row_budget_(row_budget),
      largest_buffer_(buffer_limit(UINT64_MAX, row_budget, execution)),
      quickest_buffer_(
          buffer_limit(std::max(worker_count(execution) * kBytesOfOneAmongMany, kBytesOfAllBuffers),
                       row_budget, execution)),
      runs_(longest_phrase(options), memory_of_runs(execution, row_budget),
            memory_of_records(execution, row_budget)),
      spilled_(row_budget, runs_.allowance()) {}

void RowCounter::add(const Rows& rows) {
  const std::vector<Shard> shards = shard_rows(rows);
  parallel_for(execution_, "reading", shards.size(), [&](std::size_t task, unsigned) {
    std::unique_ptr<Worker> worker = borrow_worker();
    std::size_t cost = 0;
    for (std::size_t row = shards[task].begin; row < shards[task].end; ++row) {
      const auto keys = worker->tokenizer.scan(reads_text(options_.kind) ? rows.texts[row] : "");
      worker->buffer.add(rows, row, keys, worker->tokenizer, options_);
      cost += std::max(keys.size() + rows.numbers.size() / rows.size(), kLeastCostOfRow);
    }
    rows_ += shards[task].size();
    // While all rows may yet be kept, to count some would be a waste.
    const std::size_t limit = (cost_ += cost) > row_budget_ ? quickest_buffer_ : largest_buffer_;
    if (row_budget_ != kKeepAll && worker->buffer.is_full(options_, limit)) {
      // The tokenizer goes first, as a huge text has made it huge too.
      worker = std::make_unique<Worker>(
          Worker{Tokenizer(options_.text), std::move(worker->buffer), worker->last_user});
      flush(worker->buffer);
    }
    const std::lock_guard lock(mutex_);
    idle_workers_.push_back(std::move(worker));
  });
}

void RowCounter::add(const LearnedRows& learned) {
  rows_ += learned.rows();
  kept_.push_back(learned.kept);
  highest_hash_ = std::min(highest_hash_, learned.kept->highest_hash);
  if (const std::optional<Counts>& counts = learned.counts) {
    runs_.add([&] { return *counts; }, unwatched_);
  } else {
    uncounted_.push_back(learned.kept);
  }
}

LearnedRows RowCounter::learned() {
  runs_.require_whole();
  LearnedRows learned;
  const bool has_spilled = !spilled_.is_empty();
  if (has_spilled) take_back_spilled_rows();
  if (row_budget_ != 0) {
    std::vector<RowBuffer*> buffers;
    buffers.reserve(idle_workers_.size());
    for (const auto& worker : idle_workers_) buffers.push_back(&worker->buffer);
    const bool is_gathered = buffers.empty() && kept_.size() == 1;
    learned.kept = is_gathered ? kept_[0] : gather(buffers, kept_, highest_hash_, execution_);
    kept_ = {learned.kept};
    highest_hash_ = learned.kept->highest_hash;
    if (learned.kept->ordinary_rows() == rows_) {
      idle_workers_.clear();
      runs_.clear();
      uncounted_ = kept_;
      return learned;
    }
  }
  count_the_rest();
  learned.counts = runs_.merge(execution_);
  if (has_spilled) system::trim_heap();
  return learned;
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
  if (!worker) {
    worker =
        std::make_unique<Worker>(Worker{Tokenizer(options_.text), RowBuffer(2 * quickest_buffer_)});
  }
  worker->last_user = self;
  return worker;
}

void RowCounter::flush(RowBuffer& buffer) {
  const auto count = [&] {
    if (row_budget_ != 0) spill(buffer);
    buffer.will_restart = true;
    Counts counts = count_buffers(std::array{&buffer}, options_, runs_.allowance(), {.threads = 1});
    buffer.restart();
    return counts;
  };
  runs_.add(count, unwatched_);
}

void RowCounter::spill(RowBuffer& buffer) {
  const std::uint64_t highest_hash = std::min(highest_hash_, spilled_.highest_hash());
  spilled_.add(gather(std::array{&buffer}, {}, highest_hash, {.threads = 1}));
}

/// The buffers are counted first, to make room.
void RowCounter::take_back_spilled_rows() {
  count_idle_buffers(true);
  system::trim_heap();
  const std::vector<SharedRows> parts = spilled_.take(schema_, unwatched_);
  kept_.insert(kept_.end(), parts.begin(), parts.end());
}

RowCounter::SharedRows RowCounter::gather(std::span<RowBuffer* const> buffers,
                                          std::span<const SharedRows> parts,
                                          std::uint64_t highest_hash,
                                          const Execution& execution) const {
  std::vector<SortedWords> words(buffers.size());
  parallel_for(execution, "keeping rows", buffers.size(),
               [&](std::size_t task, unsigned) { words[task] = buffers[task]->sort_words(); });
  std::vector<RowSource> sources;
  for (const SharedRows& part : parts) sources.emplace_back(*part);
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    sources.emplace_back(*buffers[i], words[i]).highest_hash = highest_hash;
  }
  return std::make_shared<const KeptRows>(
      gather_rows(sources, every_row(sources), row_budget_, execution));
}

void RowCounter::count_idle_buffers(bool spills) {
  const auto count = [&] {
    std::vector<std::unique_ptr<Worker>> workers = std::exchange(idle_workers_, {});
    std::vector<RowBuffer*> buffers;
    buffers.reserve(workers.size());
    for (const auto& worker : workers) buffers.push_back(&worker->buffer);
    parallel_for(unwatched_, "keeping rows", spills ? buffers.size() : 0,
                 [&](std::size_t task, unsigned) { spill(*buffers[task]); });
    return count_buffers(buffers, options_, runs_.allowance(), unwatched_);
  };
  std::erase_if(idle_workers_, [](const auto& worker) { return worker->buffer.labels.empty(); });
  if (!idle_workers_.empty()) runs_.add(count, unwatched_);
}

void RowCounter::count_the_rest() {
  count_idle_buffers(false);
  const KeptRowCounter counter(options_, schema_, unwatched_);
  for (const SharedRows& part : std::exchange(uncounted_, {})) {
    runs_.add([&] { return counter.count_ordinary(*part); }, unwatched_);
  }
}

}  // namespace bayesift
