#include "train/families.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "count/class_sums.hpp"
#include "count/intake.hpp"
#include "model/feature_finder.hpp"
#include "train/feature_filter.hpp"

namespace bayesift {
namespace {

/// Features this common get first pick of the index's slots.
constexpr float kCommonTotal = 8;
constexpr std::size_t kGramsPerShard = 16384;
constexpr std::size_t kWordsPerGramBatch = 64;

/// Features that one worker has listed, of one family.
struct alignas(64) Listing {
  Buffer<Key> keys;
  FeatureRows rows;

  void add(Key key, std::span<const ClassCount> counts, double total) {
    keys.push_back(key);
    for (const auto [class_index, count] : counts) {
      rows.cells.push_back({class_index, static_cast<float>(count)});
    }
    rows.end_feature(static_cast<float>(total));
  }
};

/// The features that one task put in a listing.
struct Run {
  const Listing* listing;
  Shard features;
};

/// Copies `runs` into `family`, one after the other.
void join(std::span<const Run> runs, Family& family, const Execution& execution) {
  const auto cells_of = [](const Run& run) {
    const auto& heads = run.listing->rows.heads;
    return Shard{heads[run.features.begin].first_cell, heads[run.features.end].first_cell};
  };
  std::vector<std::size_t> features_before = {0};
  std::vector<std::size_t> cells_before = {0};
  for (const Run& run : runs) {
    features_before.push_back(features_before.back() + run.features.size());
    cells_before.push_back(cells_before.back() + cells_of(run).size());
  }
  if (cells_before.back() > UINT32_MAX) {
    throw DataError("There are over 4 billion counts to score. Limit them with --min-count.");
  }
  family.keys.resize(features_before.back());
  family.rows.cells.resize(cells_before.back());
  family.rows.heads.resize(features_before.back() + 1);
  family.rows.heads.back() = {static_cast<std::uint32_t>(cells_before.back()), 0};
  parallel_for(execution, "weighing", runs.size(), [&](std::size_t task, unsigned) {
    const auto& [listing, features] = runs[task];
    const Shard cells = cells_of(runs[task]);
    std::copy_n(listing->keys.data() + features.begin, features.size(),
                family.keys.data() + features_before[task]);
    std::copy_n(listing->rows.cells.data() + cells.begin, cells.size(),
                family.rows.cells.data() + cells_before[task]);
    for (std::size_t i = 0; i < features.size(); ++i) {
      FeatureRows::Head head = listing->rows.heads[features.begin + i];
      head.first_cell += cells_before[task] - cells.begin;
      family.rows.heads[features_before[task] + i] = head;
    }
  });
}

/// Fills `families` with what `list(task, listings)` adds to a listing for each, in task order.
template <class List>
void fill_in_parallel(std::span<Family> families, std::size_t tasks, const Execution& execution,
                      List list) {
  std::vector<std::vector<Listing>> listings(worker_count(execution),
                                             std::vector<Listing>(families.size()));
  std::vector<std::vector<Run>> runs(families.size(), std::vector<Run>(tasks));
  parallel_for(execution, "weighing", tasks, [&](std::size_t task, unsigned worker) {
    const std::span<Listing> own = listings[worker];
    for (std::size_t f = 0; f < own.size(); ++f) runs[f][task] = {&own[f], {own[f].keys.size(), 0}};
    list(task, own);
    for (std::size_t f = 0; f < own.size(); ++f) runs[f][task].features.end = own[f].keys.size();
  });
  for (std::size_t f = 0; f < families.size(); ++f) join(runs[f], families[f], execution);
}

/// Works out the vocabulary, class totals and index of a family whose features are listed.
void index_family(Family& family, std::size_t classes) {
  const std::size_t size = family.rows.size();
  Buffer<std::uint32_t> common(size + 1);
  Buffer<std::uint32_t> rare(size + 1);
  std::size_t commons = 0;
  std::size_t rares = 0;
  family.class_totals.assign(classes, 0);
  for (std::uint32_t feature = 0; feature < size; ++feature) {
    const float total = family.rows.heads[feature].scalar;
    if (total < static_cast<float>(family.floor)) continue;
    for (const auto [index, count] : family.rows[feature]) family.class_totals[index] += count;
    common[commons] = rare[rares] = feature;
    commons += total >= kCommonTotal;
    rares += total < kCommonTotal;
  }
  family.vocabulary = commons + rares;
  family.index = IndexBuilder(family.vocabulary);
  family.index.insert(family.keys, std::span(common).first(commons));
  family.index.insert(family.keys, std::span(rare).first(rares));
}

/// The distinct grams of some words, and the words that each occurs in.
struct GramOccurrences {
  KeyNumbers numbers;
  Buffer<std::uint32_t> words;
  Buffer<std::uint32_t> starts;
};

/// Numbers the grams of each scored word, into `families.grams`.
GramOccurrences number_grams(const WordList& words, Families& families) {
  const Buffer<Key>& scored = families.all[0].keys;
  GramOccurrences grams{KeyNumbers(4 * scored.size()), {}, {}};
  families.gram_starts.push_back(0);
  families.grams.reserve(32 * scored.size());
  Buffer<Key> keys;
  for (std::size_t word = 0, listed = 0; word < scored.size(); ++word) {
    while (words.keys[listed] != scored[word]) ++listed;
    append_gram_keys(words.spellings[listed], keys);
    const std::size_t done = families.grams.size();
    families.gram_starts.push_back(done + keys.size());
    if ((word + 1) % kWordsPerGramBatch != 0 && word + 1 != scored.size()) continue;
    families.grams.resize(done + keys.size());
    grams.numbers.number(keys, families.grams.data() + done, [](std::size_t) {});
    keys.clear();
  }

  grams.starts.assign(grams.numbers.size() + 1, 0);
  for (const std::uint32_t gram : families.grams) ++grams.starts[gram];
  for (std::size_t gram = 1; gram < grams.starts.size(); ++gram) {
    grams.starts[gram] += grams.starts[gram - 1];
  }
  grams.words.resize(families.grams.size());
  for (std::uint32_t word = 0; word < scored.size(); ++word) {
    for (const std::uint32_t gram : families.grams_of(word))
      grams.words[--grams.starts[gram]] = word;
  }
  return grams;
}

/// A gram's count is the sum of the counts of the words that it occurs in.
void count_grams(const GramOccurrences& grams, Families& families, std::size_t classes,
                 bool multi_label, const Execution& execution) {
  const FeatureRows& words = families.all[0].rows;
  const std::vector<Shard> shards =
      cut_shards(grams.numbers.size(), kGramsPerShard,
                 [&](auto gram) { return grams.starts[gram + 1] - grams.starts[gram]; });
  const auto list = [&](std::size_t task, std::span<Listing> listing) {
    ClassSums sums(classes);
    for (std::size_t gram = shards[task].begin; gram < shards[task].end; ++gram) {
      for (std::size_t i = grams.starts[gram]; i < grams.starts[gram + 1]; ++i) {
        for (const auto [class_index, count] : words[grams.words[i]]) sums.add(class_index, count);
      }
      const std::span<const ClassCount> counts = sums.take();
      listing[0].add(grams.numbers.keys()[gram], counts, total_of(counts, multi_label));
    }
  };
  fill_in_parallel({&families.all.back(), 1}, shards.size(), execution, list);
}

}  // namespace

Families list_families(const Counts& counts, const Options& options, const Execution& execution) {
  const CountTable& table = *counts.table;
  const std::size_t classes = counts.classes.size();
  const FeatureFilter filter(counts, options);
  const unsigned longest = longest_phrase(options);
  const bool has_grams = tunes_itself(options.kind);
  Families families{std::vector<Family>(longest + has_grams), longest, {}, {}};
  for (Family& family : families.all) family.floor = filter.phrase_floor();
  families.all[0].floor = filter.word_floor();

  const std::vector<Shard> shards = table.shards();
  const auto list = [&](std::size_t task, std::span<Listing> listings) {
    table.for_each_feature(shards[task], [&](const RecordReader& feature) {
      const double total = total_of(feature.counts(), options.multi_label);
      if (!filter.admits(feature, total)) return;
      require_well_formed(feature.length() <= longest);
      listings[feature.length() - 1].add(table.key_of(feature.words()), feature.counts(), total);
    });
  };
  fill_in_parallel(std::span(families.all).first(longest), shards.size(), execution, list);

  GramOccurrences grams;
  parallel_for(execution, "weighing", families.all.size(), [&](std::size_t task, unsigned) {
    if (has_grams && task == 0) {
      grams = number_grams(table.words(), families);
    } else {
      index_family(families.all[task - has_grams], classes);
    }
  });
  if (has_grams) {
    count_grams(grams, families, classes, options.multi_label, execution);
    index_family(families.all.back(), classes);
  }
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
