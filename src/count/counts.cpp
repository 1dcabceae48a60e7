#include "count/counts.hpp"

#include <algorithm>
#include <numeric>

#include "base/parallel.hpp"
#include "count/record_merger.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kShardBytesPerSource = 64 << 10;

void place_words(MergePlan& plan, const Execution& execution) {
  std::vector<const WordList*> lists;
  for (const MergePlan::Source& source : plan.sources) lists.push_back(&source.table->words());
  plan.words = unite(lists);
  plan.word_count = plan.words.size();
  parallel_for(execution, "counting", lists.size(), [&](std::size_t task, unsigned) {
    plan.sources[task].places = places_in(plan.words, *lists[task]);
  });
}

/// Fills in `plan.numbers`, if there is a source to subtract.
void find_words_that_go(MergePlan& plan) {
  std::vector<bool> may_go(plan.words.size());
  for (const MergePlan::Source& source : plan.sources) {
    if (source.sign > 0) continue;
    plan.numbers.assign(plan.words.size(), 0);
    for (const std::uint32_t place : source.places) may_go[place] = true;
  }
  if (plan.numbers.empty()) return;
  const auto scout = RecordMerger::of(plan);
  for (WordNumber place = 0, kept = 0; place < plan.numbers.size(); ++place) {
    if (may_go[place] && scout->open(place).empty()) {
      scout->merge_phrases(nullptr);
    } else {
      plan.numbers[place] = ++kept;
    }
  }
}

/// Shards of the words that stay, whose places in the plan `places` gives.
std::vector<Shard> cut_words(const MergePlan& plan, std::span<const std::uint32_t> places) {
  Buffer<std::size_t> bytes(plan.word_count, CountTable::kWorkOfWord);
  for (const MergePlan::Source& source : plan.sources) {
    for (std::size_t word = 0; word < source.places.size(); ++word) {
      bytes[source.places[word]] += source.table->record(word).size();
    }
  }
  return cut_shards(places.size(), kShardBytesPerSource * plan.sources.size(),
                    [&](std::size_t word) { return bytes[places[word]]; });
}

CountTable merge_tables(MergePlan plan, std::size_t classes, const MemoryAllowance& allowance,
                        const Execution& execution) {
  place_words(plan, execution);
  find_words_that_go(plan);
  Buffer<std::uint32_t> places(plan.word_count);
  std::iota(places.begin(), places.end(), 0);
  const bool some_may_go = !plan.numbers.empty();
  if (some_may_go) std::erase_if(places, [&](auto place) { return plan.numbers[place] == 0; });

  const std::vector<Shard> shards = cut_words(plan, places);
  std::vector<std::unique_ptr<RecordMerger>> mergers(worker_count(execution));
  const auto write = [&](Shard shard, unsigned worker, RecordWriter& writer) {
    std::unique_ptr<RecordMerger>& merger = mergers[worker];
    if (!merger) merger = RecordMerger::of(plan);
    for (std::size_t word = shard.begin; word < shard.end; ++word) {
      writer.word(merger->open(places[word]));
      merger->merge_phrases(&writer);
      writer.end_record();
    }
  };
  WordList words = some_may_go ? words_at(plan.words, places) : std::move(plan.words);
  return {classes, std::move(words), shards, write, allowance, execution};
}

}  // namespace

Counts merge_counts(std::span<const Counts> added, std::span<const Counts> removed,
                    unsigned longest_phrase, const MemoryAllowance& allowance,
                    const Execution& execution) {
  if (added.size() <= 1 && removed.empty()) return added.empty() ? Counts{} : added[0];
  const std::pair<std::span<const Counts>, double> groups[] = {{added, 1}, {removed, -1}};
  Counts result;
  for (const auto& [parts, sign] : groups) {
    for (const Counts& part : parts) {
      for (const auto& [key, tally] : part.classes) result.classes[key].add(tally, sign);
    }
  }
  MergePlan plan{{}, longest_phrase, {}};
  const std::vector<std::string_view> keys = keys_of(result.classes);
  for (const auto& [parts, sign] : groups) {
    for (const Counts& part : parts) {
      auto& source = plan.sources.emplace_back(MergePlan::Source{part.table.get(), sign});
      for (const std::string_view key : keys_of(part.classes)) {
        source.class_index.push_back(std::ranges::lower_bound(keys, key) - keys.begin());
      }
    }
  }
  std::uint32_t kept = 0;
  for (const auto& [key, tally] : result.classes) {
    plan.class_indices.push_back(tally.rows != 0 ? kept++ : MergePlan::kGone);
  }
  require_well_formed(kept == keys.size() || !removed.empty());
  std::erase_if(result.classes, [](const auto& entry) { return entry.second.rows == 0; });
  result.table =
      std::make_shared<const CountTable>(merge_tables(std::move(plan), kept, allowance, execution));
  return result;
}

}  // namespace bayesift
