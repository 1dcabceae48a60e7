#include "train/row_counter.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "model/row_checks.hpp"

namespace bayesift {
namespace {

/// The Intake::load that all threads together may hold, and the least that each may.
constexpr std::size_t kTotalLoad = 20 << 20;
constexpr std::size_t kLeastLoad = 2 << 20;
constexpr std::size_t kFewestPartsToMerge = 4;
constexpr std::size_t kSampleTokens = 1'400'000;

std::size_t bytes_of(const Counts& counts) { return counts.table->records().size(); }

/// Removes from `parts` the smallest few, if together they outweigh the largest among them. Each
/// count is thus merged only a logarithmic number of times.
std::vector<Counts> take_ripe_parts(std::vector<Counts>& parts) {
  std::ranges::sort(parts, {}, bytes_of);
  std::size_t ripe = 0;
  for (std::size_t i = 0, smaller = 0; i < parts.size(); smaller += bytes_of(parts[i++])) {
    if (i + 1 >= kFewestPartsToMerge && smaller >= bytes_of(parts[i])) ripe = i + 1;
  }
  std::vector<Counts> taken(std::move_iterator(parts.begin()),
                            std::move_iterator(parts.begin() + ripe));
  parts.erase(parts.begin(), parts.begin() + ripe);
  return taken;
}

}  // namespace

std::size_t sample_budget_of(Kind kind) {
  return kind == Kind::nbsvm ? SIZE_MAX : kind == Kind::automatic ? kSampleTokens : 0;
}

RowCounter::RowCounter(const Options& options, const Execution& execution,
                       std::size_t sample_budget)
    : options_(options),
      execution_(execution),
      sample_budget_(sample_budget),
      intake_limit_(std::max(kTotalLoad / worker_count(execution), kLeastLoad)),
      sample_(sample_budget) {}

void RowCounter::add(const Rows& rows) { take_in(rows, true); }
void RowCounter::offer(const Rows& rows) { take_in(rows, false); }

void RowCounter::take_in(const Rows& rows, bool counted) {
  const std::vector<Shard> shards = shard_rows(rows);
  parallel_for(execution_, "reading", shards.size(), [&](std::size_t task, unsigned) {
    std::unique_ptr<Desk> desk = borrow_desk();
    for (std::size_t row = shards[task].begin; row < shards[task].end; ++row) {
      const auto keys = desk->tokenizer.scan(reads_text(options_.kind) ? rows.texts[row] : "");
      if (counted) desk->intake.add(rows, row, keys, desk->tokenizer, options_);
      if (sample_budget_ != 0) desk->sample.offer(rows.slice(row, 1), keys, desk->hasher);
    }
    if (desk->intake.load() > intake_limit_) {
      Intake full = std::exchange(desk->intake, {});
      add(count_intakes(std::array{&full}, options_, {.threads = 1}));
    }
    const std::lock_guard lock(mutex_);
    idle_desks_.push_back(std::move(desk));
  });
}

std::unique_ptr<RowCounter::Desk> RowCounter::borrow_desk() {
  const std::thread::id self = std::this_thread::get_id();
  std::unique_ptr<Desk> desk;
  if (const std::lock_guard lock(mutex_); !idle_desks_.empty()) {
    // A thread's own desk is still in its cache.
    const auto own = std::ranges::find(idle_desks_, self, &Desk::last_user);
    if (own != idle_desks_.end()) std::swap(*own, idle_desks_.back());
    desk = std::move(idle_desks_.back());
    idle_desks_.pop_back();
  }
  if (!desk)
    desk.reset(
        new Desk{Tokenizer(options_.text), {}, RowSample(sample_budget_), RowHasher(options_)});
  desk->last_user = self;
  return desk;
}

void RowCounter::add(Counts counts) {
  std::unique_lock lock(mutex_);
  parts_.push_back(std::move(counts));
  const std::vector<Counts> ripe = take_ripe_parts(parts_);
  if (ripe.empty()) return;
  lock.unlock();
  Counts merged = merge_counts(ripe, {}, {.threads = execution_.threads});
  lock.lock();
  parts_.push_back(std::move(merged));
}

std::span<const Counts> RowCounter::counts() {
  sample();
  std::vector<Intake*> intakes;
  for (const auto& desk : idle_desks_) {
    if (!desk->intake.tags.empty()) intakes.push_back(&desk->intake);
  }
  // Counting uses the intakes up, so it must not be stopped halfway.
  if (!intakes.empty())
    parts_.push_back(count_intakes(intakes, options_, {.threads = execution_.threads}));
  idle_desks_.clear();
  return parts_;
}

const RowSample& RowCounter::sample() {
  for (const auto& desk : idle_desks_)
    sample_.absorb(std::exchange(desk->sample, RowSample(sample_budget_)));
  return sample_;
}

}  // namespace bayesift
