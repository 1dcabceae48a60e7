#include "train/compact_features.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

#include "base/parallel.hpp"
#include "base/radix_sort.hpp"
#include "count/row_buffer.hpp"

namespace bayesift {
namespace {

/// The median of up to this many classes stands for that of all.
constexpr std::size_t kClassesForMedian = 128;
constexpr std::size_t kPrefetchDistance = 8;

double median_of(std::span<const double> weights) {
  if (weights.size() <= 2) return std::ranges::min(weights);
  std::array<double, kClassesForMedian> some{};
  const std::size_t size = std::min(weights.size(), some.size());
  const std::size_t stride = weights.size() / size;
  for (std::size_t i = 0; i < size; ++i) some[i] = weights[i * stride];
  std::nth_element(some.begin(), some.begin() + (size - 1) / 2, some.begin() + size);
  return some[(size - 1) / 2];
}

/// Lists the candidates of shards of a table. One for each thread.
class alignas(64) CandidateLister {
 public:
  CandidateLister(const ModelParts& model, const CountTable& table, const PrivacyFilter& privacy)
      : options_(model.description.options),
        families_(model.families()),
        table_(table),
        privacy_(privacy),
        reader_(model, table) {}

  /// Lists the candidates of `shard` in record order.
  Buffer<Candidate> list(Shard shard) {
    allowed_.clear();
    table_.for_each_feature(
        shard, [&, once = counts_presence(options_)](const CountedFeature& feature) {
          if (!privacy_.allows(feature.counts(), once)) return;
          require_well_formed(feature.length() <= longest_phrase(options_));
          const double total = total_of(feature.counts(), options_.multi_label);
          allowed_.push_back({{}, feature.length(), 0, static_cast<float>(total), 0});
          std::ranges::copy(feature.words(), allowed_.back().words.begin());
        });
    for (unsigned length = 1; length <= longest_phrase(options_); ++length) find_uses(length);
    std::erase_if(allowed_, [](const Candidate& feature) { return !(feature.use > 0); });
    return allowed_;
  }

 private:
  void find_uses(unsigned length) {
    keys_.clear();
    keyed_.clear();
    for (Candidate& feature : allowed_) {
      if (feature.length != length) continue;
      keys_.push_back(table_.key_of({feature.words.data(), length}));
      keyed_.push_back(&feature);
    }
    const FamilyWeights& family = families_[length - 1];
    const auto [values, positions, missing] = matcher_.match(family.index(), keys_, false);
    for (std::size_t i = 0; i < values.size(); ++i) {
      family.prefetch(values.subspan(std::min(i + kPrefetchDistance, values.size() - 1), 1));
      Candidate& feature = *keyed_[positions[i]];
      feature.value = values[i];
      const std::span<const double> weights = reader_.read(feature);
      feature.use = static_cast<float>(
          feature.total * std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0));
    }
  }

  const Options& options_;
  std::span<const FamilyWeights> families_;
  const CountTable& table_;
  const PrivacyFilter& privacy_;
  WeightReader reader_;
  Matcher matcher_;
  Buffer<Candidate> allowed_;
  Buffer<Key> keys_;
  std::vector<Candidate*> keyed_;
};

/// The numbers below `count`, by ascending 32-bit `key_of` and then in order.
template <class KeyOf>
Buffer<std::uint32_t> order_by(std::size_t count, KeyOf key_of) {
  Buffer<std::uint64_t> items(count);
  for (std::size_t i = 0; i < count; ++i) items[i] = std::uint64_t{key_of(i)} << 32 | i;
  Buffer<std::uint64_t> spare;
  const std::span<const std::uint64_t> sorted = sort_by_bits(std::span(items), 32, 64, spare);
  return {sorted.begin(), sorted.end()};
}

}  // namespace

PrivacyFilter::PrivacyFilter(const Description& model, bool keep_rare)
    : keep_rare_(keep_rare), multi_label_(model.options.multi_label) {
  for (const auto& [key, tally] : model.classes) heaviest_rows_.push_back(tally.heaviest_row());
}

bool PrivacyFilter::allows(std::span<const ClassCount> counts, bool counted_once_a_row) const {
  if (keep_rare_ || counts.empty()) return keep_rare_;
  constexpr double kBeyondRounding = 1.001;
  const auto exceeds_a_row = [&](ClassCount entry) {
    return entry.count > heaviest_rows_[entry.class_index] * kBeyondRounding;
  };
  if (counted_once_a_row && std::ranges::any_of(counts, exceeds_a_row)) return true;
  // One row has one class or, with several labels, the same count in all of them.
  return multi_label_ ? std::ranges::min(counts, {}, &ClassCount::count).count * kBeyondRounding <
                            counts.back().count
                      : counts.size() > 1;
}

WeightReader::WeightReader(const ModelParts& model, const CountTable& table)
    : families_(model.families()),
      grams_(model.description.scoring.grams),
      words_(table.words()),
      finder_(model.description.options, Contents::counts, indexes_of(families_)),
      sums_(sums_width(model.description.classes.size())) {}

std::span<const double> WeightReader::read(const Candidate& feature) {
  const FamilyWeights& family = families_[feature.length - 1];
  const std::span weights(sums_.data(), family.classes);
  std::ranges::fill(weights, 0);
  family.add({&feature.value, 1}, sums_.data());
  if (feature.length == 1 && grams_ == Grams::apart) {
    families_.back().add(finder_.find_grams(words_.spelling(feature.words[0] - 1)), sums_.data());
  }
  const double median = median_of(weights);
  for (double& weight : weights) weight -= median;
  return weights;
}

Ranking rank_features(const ModelParts& model, const CountTable& table,
                      const PrivacyFilter& privacy, std::size_t most, const Execution& execution) {
  const std::vector<Shard> shards = table.shards();
  std::vector<Buffer<Candidate>> parts(shards.size());
  std::vector<std::optional<CandidateLister>> listers(worker_count(execution));
  parallel_for(execution, "compacting", shards.size(), [&](std::size_t task, unsigned worker) {
    if (!listers[worker]) listers[worker].emplace(model, table, privacy);
    parts[task] = listers[worker]->list(shards[task]);
  });
  std::vector<const Candidate*> all;
  for (const Buffer<Candidate>& part : parts) {
    for (const Candidate& feature : part) all.push_back(&feature);
  }

  // The bits of positive floats are in the order of their values.
  const Buffer<std::uint32_t> best = order_by(
      all.size(), [&](std::size_t i) { return ~std::bit_cast<std::uint32_t>(all[i]->use); });
  Ranking ranking{Buffer<Candidate>(std::min(most, all.size())), {}};
  for (std::size_t i = 0; i < ranking.features.size(); ++i) ranking.features[i] = *all[best[i]];
  ranking.record_order = order_by(ranking.features.size(), [&](std::size_t i) { return best[i]; });
  return ranking;
}

}  // namespace bayesift
