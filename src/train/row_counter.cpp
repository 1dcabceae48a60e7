#include "train/row_counter.hpp"

#include <algorithm>
#include <deque>

#include "base/parallel.hpp"
#include "count/count_intakes.hpp"
#include "model/row_checks.hpp"

namespace bayesift {
namespace {

/// Larger intakes outgrow the caches, and save little merging. Many threads get more, so that each
/// has a useful share, up to what can be counted at once.
constexpr std::uint64_t kBytesOfAllIntakes = 384 << 20;
constexpr std::uint64_t kBytesOfOneAmongMany = 32 << 20;
constexpr std::uint64_t kBytesOfManyIntakes = 6ULL << 30;

constexpr std::size_t kSampleTokens = 1'400'000;

/// Of the memory limit, the intakes and the pile of counts get this much each. The rest is for the
/// program itself, the rows on their way, and the sample.
std::uint64_t share_of_memory(const Execution& execution) {
  return execution.memory_limit() / 8 * 3;
}

std::size_t intake_limit(const Execution& execution) {
  const unsigned workers = worker_count(execution);
  const std::uint64_t quickest =
      std::clamp(workers * kBytesOfOneAmongMany, kBytesOfAllIntakes, kBytesOfManyIntakes);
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
      intake_limit_(intake_limit(execution)),
      pile_(longest_phrase(options), share_of_memory(execution)),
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
      if (sample_budget_ == 0) continue;
      const std::uint64_t content = content_hash(keys, rows.slice(row, 1));
      desk->offers.push_back({row, desk->hasher(content, rows.labels[row]), keys.size()});
    }
    if (sample_budget_ != 0) sample_.offer(rows, desk->offers);
    desk->offers.clear();
    if (desk->intake.is_full(options_)) {
      // The tokenizer goes first, as a huge text has made it huge too.
      desk = make_desk(std::move(desk->intake));
      count_full_intake(desk->intake);
    }
    const std::lock_guard lock(mutex_);
    idle_desks_.push_back(std::move(desk));
  });
}

std::unique_ptr<RowCounter::Desk> RowCounter::make_desk(Intake intake) const {
  return std::make_unique<Desk>(Desk{Tokenizer(options_.text),
                                     std::move(intake),
                                     RowHasher(options_),
                                     {},
                                     std::this_thread::get_id()});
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
  if (!desk) desk = make_desk(Intake(intake_limit_));
  desk->last_user = self;
  return desk;
}

void RowCounter::add(Counts counts) {
  pile_.add([&] { return std::move(counts); }, unwatched_);
}

void RowCounter::count_full_intake(Intake& intake) {
  const auto count = [&] {
    intake.will_restart = true;
    Counts counts = count_intakes(std::array{&intake}, options_, pile_.allowance(), {.threads = 1});
    intake.restart();
    return counts;
  };
  pile_.add(count, unwatched_);
}

void RowCounter::count_intakes_of_desks() {
  const auto count = [&] {
    std::deque<Intake> taken;
    std::vector<Intake*> intakes;
    for (const auto& desk : std::exchange(idle_desks_, {})) {
      intakes.push_back(&taken.emplace_back(std::move(desk->intake)));
    }
    return count_intakes(intakes, options_, pile_.allowance(), unwatched_);
  };
  std::erase_if(idle_desks_, [](const auto& desk) { return desk->intake.tags.empty(); });
  if (!idle_desks_.empty()) pile_.add(count, unwatched_);
}

const Counts& RowCounter::counts() {
  RowCounter none(options_, execution_, 0);
  return counts_without(none);
}

const Counts& RowCounter::counts_without(RowCounter& removed) {
  count_intakes_of_desks();
  removed.count_intakes_of_desks();
  return pile_.settle(removed.pile_, execution_);
}

}  // namespace bayesift
