#include "train/svm_rows.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "base/parallel.hpp"
#include "model/scorer.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kTokensPerShard = 1 << 14;
/// Features this common are numbered first, so that they share cache lines.
constexpr float kFrequentTotal = 32;

/// Numbers the features of a family from `first` on. Their own index is far smaller than the
/// family's, and so faster to search.
IndexBuilder number_family(const Family& family, std::uint32_t first,
                           Buffer<std::uint32_t>& numbers) {
  Buffer<IndexEntry> entries(family.svm_features.size());
  const auto is_common = [&](IndexEntry entry) {
    return family.counts.heads[entry.value].total >= kFrequentTotal;
  };
  std::ranges::partition_copy(family.svm_features, entries.begin(), entries.rbegin(), is_common);
  numbers.assign(family.counts.size(), SvmNumbering::kUnused);
  for (IndexEntry& entry : entries) entry.value = numbers[entry.value] = first++;
  IndexBuilder index(entries.size());
  index.insert(entries);
  return index;
}

std::vector<IndexBuilder> number_features(const Families& families, SvmNumbering& numbering,
                                          const Execution& execution) {
  std::vector<std::uint32_t> firsts;
  for (std::size_t family = 0; family < families.longest_phrase; ++family) {
    firsts.push_back(numbering.size);
    numbering.size += families.all[family].svm_features.size();
  }
  std::vector<IndexBuilder> indexes(firsts.size());
  numbering.numbers.resize(firsts.size());
  parallel_for(execution, "fitting the SVM", firsts.size(), [&](std::size_t family, unsigned) {
    indexes[family] =
        number_family(families.all[family], firsts[family], numbering.numbers[family]);
  });
  return indexes;
}

/// Gathers the features of some rows, end to end. One for each thread.
class alignas(64) FeatureLister {
 public:
  FeatureLister(const TrainingSet& set, const std::vector<FeatureIndex>& indexes)
      : set_(set), finder_(set.options, Contents::counts, indexes) {}

  /// Returns the row's scale.
  double add(const CountedRow& row) {
    const std::span<const Matches> families = finder_.find(set_.keys_of(row, keys_));
    std::size_t end = size();
    for (const Matches& matches : families) {
      std::ranges::copy(matches.values, at_least(features_, end + matches.values.size()) + end);
      end += matches.values.size();
    }
    ends_.push_back(end);
    return length_scale(families[0]);
  }

  std::size_t size() const { return ends_.back(); }

  /// Moves the features to `place`, and points the `rows` that were added at theirs.
  void move_to(std::uint32_t* place, std::span<SvmRow> rows) {
    std::copy_n(features_.data(), size(), place);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows[row].features = {place + ends_[row], place + ends_[row + 1]};
    }
    ends_.resize(1);
  }

 private:
  const TrainingSet& set_;
  Buffer<Key> keys_;
  FeatureFinder finder_;
  Buffer<std::uint32_t> features_;
  std::vector<std::size_t> ends_ = {0};
};

}  // namespace

SvmRows list_svm_rows(const TrainingSet& set, const Families& families,
                      const Execution& execution) {
  const std::span<const CountedRow> rows = set.groups.rows;
  SvmRows listed{{}, std::vector<SvmRow>(rows.size()), {}};
  const std::vector<IndexBuilder> builders = number_features(families, listed.numbering, execution);
  std::vector<FeatureIndex> indexes(builders.size());
  std::ranges::transform(builders, indexes.begin(), &IndexBuilder::index);

  const auto tokens_of = [&](std::size_t row) { return set.tokens_of(rows[row]).size(); };
  const std::vector<Shard> shards = cut_shards(rows.size(), kTokensPerShard, tokens_of);
  std::size_t tokens = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) tokens += tokens_of(row);
  // Only the part that is filled takes memory.
  listed.features.resize(tokens * families.longest_phrase);
  std::atomic<std::size_t> filled = 0;

  std::vector<std::optional<FeatureLister>> listers(worker_count(execution));
  parallel_for(execution, "fitting the SVM", shards.size(), [&](std::size_t task, unsigned worker) {
    if (!listers[worker]) listers[worker].emplace(set, indexes);
    FeatureLister& lister = *listers[worker];
    const Shard shard = shards[task];
    for (std::size_t row = shard.begin; row < shard.end; ++row) {
      listed.rows[row] = {{},
                          set.classes_of(rows[row]),
                          static_cast<float>(lister.add(rows[row])),
                          static_cast<float>(rows[row].weight / set.row_weight)};
    }
    lister.move_to(listed.features.data() + filled.fetch_add(lister.size()),
                   std::span(listed.rows).subspan(shard.begin, shard.size()));
  });
  return listed;
}

}  // namespace bayesift
