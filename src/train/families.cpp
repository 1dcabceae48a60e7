#include "train/families.hpp"

#include <algorithm>
#include <deque>
#include <iterator>
#include <numeric>

#include "base/parallel.hpp"
#include "bayesift/system.hpp"
#include "count/class_sums.hpp"
#include "count/row_buffer.hpp"
#include "count/sorted_runs.hpp"
#include "model/feature_finder.hpp"
#include "train/feature_list.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kWordsPerGramBatch = 64;

/// For each family, the list of each worker and the parts of each task.
struct FeatureLists {
  std::vector<std::vector<FeatureList>> by_worker;
  std::vector<std::vector<std::vector<ListPart>>> parts;
};

FeatureLists list_words_and_phrases(const CountTable& table, const FeatureFilter& filter,
                                    const Options& options, const Execution& execution) {
  const unsigned longest = longest_phrase(options);
  const std::vector<Shard> shards = table.shards();
  FeatureLists lists{{}, {longest, std::vector<std::vector<ListPart>>(shards.size())}};
  for (unsigned length = 1; length <= longest; ++length) {
    const bool shares_vectors = length > 1 || !tunes_itself(options.kind);
    lists.by_worker.emplace_back(
        worker_count(execution),
        FeatureList{shares_vectors, static_cast<float>(filter.svm_floor(length))});
  }
  // Each family has its own, so that its memory is freed as soon as it has been joined.
  const MemoryAllowance allowance(share_of_memory(execution) / 16);
  std::deque<Spool> spools;
  while (spools.size() < longest) spools.emplace_back(allowance);
  parallel_for(execution, "weighing", shards.size(), [&](std::size_t task, unsigned worker) {
    const auto end_part = [&](unsigned f) {
      lists.parts[f][task].push_back(lists.by_worker[f][worker].take_part(worker, spools[f]));
    };
    const auto add = [&, multi_label = options.multi_label](const CountedFeature& feature) {
      const double total = total_of(feature.counts(), multi_label);
      if (!filter.admits(feature, total)) return;
      require_well_formed(feature.length() <= longest && total > 0);
      FeatureList& list = lists.by_worker[feature.length() - 1][worker];
      list.add(table.key_of(feature.words()), feature.counts(), total);
      if (list.entries.size() == kEntriesPerPart) end_part(feature.length() - 1);
    };
    table.for_each_feature(shards[task], add);
    for (unsigned f = 0; f < longest; ++f) end_part(f);
  });
  return lists;
}

/// Fills in `families.grams`, for the words whose keys are in the index.
KeyNumbers number_grams(const WordList& words, Families& families) {
  const Family& scored = families.all[0];
  KeyNumbers numbers(scored.vocabulary);
  families.gram_starts.push_back(0);
  Buffer<Key> keys;
  Matcher matcher;
  const Matches matches = matcher.match(scored.index.index(), words.keys(), false);
  for (const Shard batch : cut_shards(matches.positions.size(), kWordsPerGramBatch)) {
    const std::size_t done = families.grams.size();
    keys.clear();
    for (const std::uint32_t word : matches.positions.subspan(batch.begin, batch.size())) {
      families.word_keys.push_back(words.keys()[word]);
      append_gram_keys(words.spelling(word), keys);
      families.gram_starts.push_back(done + keys.size());
    }
    families.grams.resize(done + keys.size());
    numbers.number(keys, families.grams.data() + done, [](std::size_t) {});
  }
  return numbers;
}

/// A gram's count is the sum of the counts of the words that it occurs in.
void derive_grams(const CountTable& table, bool multi_label, Families& families) {
  const KeyNumbers numbers = number_grams(table.words(), families);
  const SparseVectors& word_counts = families.all[0].counts;
  Buffer<std::uint32_t> starts(numbers.size() + 1, 0);
  for (const std::uint32_t gram : families.grams) ++starts[gram];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<std::uint32_t> words(families.grams.size());
  for (std::uint32_t word = 0; word < word_counts.size(); ++word) {
    for (const std::uint32_t gram : families.grams_of(word)) words[--starts[gram]] = word;
  }

  FeatureList list{false};
  ClassSums sums(table.classes());
  for (std::size_t gram = 0; gram < numbers.size(); ++gram) {
    for (std::size_t i = starts[gram]; i < starts[gram + 1]; ++i) {
      for (const auto [class_index, count] : word_counts[words[i]]) sums.add(class_index, count);
    }
    const std::span<const ClassCount> counts = sums.take();
    list.add(numbers.keys()[gram], counts, total_of(counts, multi_label));
  }
  const ListPart all{0, SharedBytes::of(std::move(list.entries))};
  join_lists({&list, 1}, {&all, 1}, table.classes(), families.all.back());
}

}  // namespace

Buffer<std::uint32_t> Families::vectors_of(std::span<const Key> words) const {
  Buffer<std::uint32_t> vectors(words.size(), kNoVector);
  Matcher matcher;
  const Matches found = matcher.match(all[0].index.index(), words, false);
  for (std::size_t i = 0; i < found.values.size(); ++i)
    vectors[found.positions[i]] = found.values[i];
  return vectors;
}

Families list_families(const CountTable& table, Extent extent, const Options& options,
                       const Execution& execution) {
  const FeatureFilter filter(table, extent, options, execution);
  const unsigned longest = longest_phrase(options);
  const bool has_grams = tunes_itself(options.kind);
  Families families{std::vector<Family>(longest + has_grams), longest, {}, {}, {}};
  for (Family& family : families.all) family.floor = filter.phrase_floor();
  families.all[0].floor = filter.word_floor();

  FeatureLists lists = list_words_and_phrases(table, filter, options, execution);
  parallel_for(execution, "weighing", longest, [&](std::size_t family, unsigned) {
    std::vector<ListPart> parts;
    for (auto& own : lists.parts[family]) std::ranges::move(own, std::back_inserter(parts));
    join_lists(lists.by_worker[family], parts, table.classes(), families.all[family]);
    lists.by_worker[family].clear();
    parts.clear();
    if (has_grams && family == 0) derive_grams(table, options.multi_label, families);
  });
  // The lists of a large table leave much of the heap unused.
  if (table.records().size() > share_of_memory(execution) / 2) system::trim_heap();
  return families;
}

std::vector<FamilyWeights> attach_indexes(Families families, std::vector<PackedWeights> packed,
                                          const Execution& execution) {
  std::vector<FamilyWeights> weights(packed.size());
  parallel_for(execution, "weighing", packed.size(), [&](std::size_t family, unsigned) {
    weights[family] = std::move(packed[family].family);
    weights[family].index_bytes =
        std::move(families.all[family].index).relabel(packed[family].values);
  });
  return weights;
}

}  // namespace bayesift
