#include "count/sorted_runs.hpp"

#include <algorithm>

namespace bayesift {
namespace {

constexpr std::size_t kFewestRunsToMerge = 4;
constexpr std::size_t kSampledWords = 1000;
/// Each run may hold a file open.
constexpr std::size_t kMostRuns = 128;
/// A word's key, its places among the spellings and the records, and its place in a merge.
constexpr std::size_t kBytesPerRunWord = 28;
constexpr std::size_t kBytesPerClass = 320;

std::uint64_t record_bytes(std::span<const Counts> runs) {
  std::uint64_t bytes = 0;
  for (const Counts& run : runs) bytes += run.table->records().size();
  return bytes;
}

/// The memory of the words and classes, which cannot be spilled.
std::uint64_t word_bytes(std::span<const Counts> runs) {
  std::uint64_t bytes = 0;
  for (const Counts& run : runs) {
    const WordList& words = run.table->words();
    bytes += words.size() * kBytesPerRunWord + words.spelling_bytes();
    bytes += run.classes.size() * kBytesPerClass;
  }
  return bytes;
}

/// Whether nearly all words of the last run are in the first, as when the same rows come again.
bool last_repeats_first(std::span<const Counts> runs) {
  const std::span<const Key> first = runs.front().table->words().keys();
  const std::span<const Key> last = runs.back().table->words().keys();
  // The order of keys is as good as random, so the lowest are a fair sample.
  const std::span sample = last.first(std::min(last.size(), kSampledWords));
  const auto is_new = [&](Key key) { return !std::ranges::binary_search(first, key); };
  return 50 * std::ranges::count_if(sample, is_new) <= std::ssize(sample);
}

/// Removes from `runs` the smallest few, if together they outweigh the largest among them. Each
/// count is thus merged only a logarithmic number of times.
std::vector<Counts> take_runs_to_merge(std::vector<Counts>& runs) {
  const auto bytes_of = [](const Counts& run) { return record_bytes({&run, 1}); };
  std::ranges::sort(runs, {}, bytes_of);
  std::size_t due = 0;
  for (std::size_t i = 0, smaller = 0; i < runs.size(); smaller += bytes_of(runs[i++])) {
    if (i + 1 >= kFewestRunsToMerge && smaller >= bytes_of(runs[i])) due = i + 1;
  }
  std::vector<Counts> taken(std::move_iterator(runs.begin()),
                            std::move_iterator(runs.begin() + due));
  runs.erase(runs.begin(), runs.begin() + due);
  return taken;
}

}  // namespace

std::uint64_t share_of_memory(const Execution& execution) {
  return execution.memory_limit() / 8 * 3;
}

SortedRuns::SortedRuns(unsigned longest_phrase, std::uint64_t memory,
                       std::uint64_t most_record_bytes)
    : longest_phrase_(longest_phrase),
      allowance_(std::min(memory / 2, most_record_bytes)),
      most_word_bytes_(memory / 2) {}

bool SortedRuns::should_merge() const {
  return (merging_shrinks_ && last_repeats_first(runs_)) || runs_.size() >= kMostRuns ||
         word_bytes(runs_) + word_bytes_elsewhere_ > most_word_bytes_;
}

void SortedRuns::add(const std::function<Counts()>& count, const Execution& execution) try {
  Counts run = count();
  std::unique_lock lock(mutex_);
  runs_.push_back(std::move(run));
  if (!should_merge()) return;
  const std::vector<Counts> due = take_runs_to_merge(runs_);
  if (due.empty()) return;
  word_bytes_elsewhere_ += word_bytes(due);
  lock.unlock();
  Counts merged = merge_counts(due, {}, longest_phrase_, allowance_, execution);
  lock.lock();
  word_bytes_elsewhere_ -= word_bytes(due);
  merging_shrinks_ = 2 * merged.table->records().size() <= record_bytes(due);
  runs_.push_back(std::move(merged));
} catch (...) {
  const std::lock_guard lock(mutex_);
  failure_ = std::current_exception();
  throw;
}

Counts SortedRuns::merge(const Execution& execution) {
  require_whole();
  runs_ = {merge_counts(runs_, {}, longest_phrase_, allowance_, execution)};
  return runs_[0];
}

void SortedRuns::require_whole() const {
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace bayesift
