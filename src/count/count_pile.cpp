#include "count/count_pile.hpp"

#include <algorithm>

namespace bayesift {
namespace {

constexpr std::size_t kFewestPartsToMerge = 4;
constexpr std::size_t kSampledWords = 1000;
/// Each part may hold a file open.
constexpr std::size_t kMostParts = 128;
/// A word's key, its places among the spellings and the records, and its place in a merge.
constexpr std::size_t kBytesPerWord = 28;
constexpr std::size_t kBytesPerClass = 320;

std::uint64_t record_bytes(std::span<const Counts> parts) {
  std::uint64_t bytes = 0;
  for (const Counts& part : parts) bytes += part.table->records().size();
  return bytes;
}

/// What cannot be spilled.
std::uint64_t word_bytes(std::span<const Counts> parts) {
  std::uint64_t bytes = 0;
  for (const Counts& part : parts) {
    const WordList& words = part.table->words();
    bytes += words.size() * kBytesPerWord + words.spelling_bytes();
    bytes += part.classes.size() * kBytesPerClass;
  }
  return bytes;
}

/// Whether nearly all words of the last part are in the first, as when the same rows come again.
bool last_repeats_first(std::span<const Counts> parts) {
  const std::span<const Key> first = parts.front().table->words().keys();
  const std::span<const Key> last = parts.back().table->words().keys();
  // The order of keys is as good as random, so the lowest are a fair sample.
  const std::span sample = last.first(std::min(last.size(), kSampledWords));
  const auto is_new = [&](Key key) { return !std::ranges::binary_search(first, key); };
  return 50 * std::ranges::count_if(sample, is_new) <= std::ssize(sample);
}

/// Removes from `parts` the smallest few, if together they outweigh the largest among them. Each
/// count is thus merged only a logarithmic number of times.
std::vector<Counts> take_ripe_parts(std::vector<Counts>& parts) {
  const auto bytes_of = [](const Counts& part) { return record_bytes({&part, 1}); };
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

CountPile::CountPile(unsigned longest_phrase, std::uint64_t memory)
    : longest_phrase_(longest_phrase), allowance_(memory / 2), most_word_bytes_(memory / 2) {}

bool CountPile::should_merge() const {
  return (merging_shrinks_ && last_repeats_first(parts_)) || parts_.size() >= kMostParts ||
         word_bytes(parts_) + word_bytes_elsewhere_ > most_word_bytes_;
}

void CountPile::add(const std::function<Counts()>& count, const Execution& execution) try {
  Counts part = count();
  std::unique_lock lock(mutex_);
  parts_.push_back(std::move(part));
  if (!should_merge()) return;
  const std::vector<Counts> ripe = take_ripe_parts(parts_);
  if (ripe.empty()) return;
  word_bytes_elsewhere_ += word_bytes(ripe);
  lock.unlock();
  Counts merged = merge_counts(ripe, {}, longest_phrase_, allowance_, execution);
  lock.lock();
  word_bytes_elsewhere_ -= word_bytes(ripe);
  merging_shrinks_ = 2 * merged.table->records().size() <= record_bytes(ripe);
  parts_.push_back(std::move(merged));
} catch (...) {
  const std::lock_guard lock(mutex_);
  failure_ = std::current_exception();
  throw;
}

const Counts& CountPile::settle(CountPile& removed, const Execution& execution) {
  if (failure_ || removed.failure_) std::rethrow_exception(failure_ ? failure_ : removed.failure_);
  parts_ = {merge_counts(parts_, removed.parts_, longest_phrase_, allowance_, execution)};
  removed.parts_.clear();
  return parts_[0];
}

}  // namespace bayesift
