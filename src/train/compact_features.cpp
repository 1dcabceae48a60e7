#include "train/compact_features.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <optional>

#include "base/parallel.hpp"
#include "base/radix_sort.hpp"
#include "count/row_buffer.hpp"
#include "text/negation.hpp"
#include "train/self_training.hpp"

namespace bayesift {
namespace {

/// The median of up to this many classes stands for that of all.
constexpr std::size_t kClassesForMedian = 128;
constexpr std::size_t kPrefetchDistance = 8;
/// About this share of a word's rows negate it.
constexpr float kUsualShareNegated = 0.03F;

double median_of(std::span<const double> weights) {
  if (weights.size() <= 2) return std::ranges::min(weights);
  std::array<double, kClassesForMedian> some{};
  const std::size_t size = std::min(weights.size(), some.size());
  const std::size_t stride = weights.size() / size;
  for (std::size_t i = 0; i < size; ++i) some[i] = weights[i * stride];
  std::nth_element(some.begin(), some.begin() + (size - 1) / 2, some.begin() + size);
  return some[(size - 1) / 2];
}

float use_of(const Candidate& feature, WeightReader& reader) {
  const std::span<const double> weights = reader.read(feature);
  return static_cast<float>(
      feature.total * std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0));
}

/// Lists the candidates of shards of a table. One for each thread.
class alignas(64) CandidateLister {
 public:
  CandidateLister(const ModelParts& model, const CountTable& table, const PrivacyFilter& privacy)
      : options_(model.description.options),
        families_(model.families()),
        table_(table),
        privacy_(privacy),
        reader_(model, table.words()) {}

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
      feature.use = use_of(feature, reader_);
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

/// The candidates that the counts do not give, in record order: the words of several unlabelled
/// `texts`, and all words negated. `counted` are the others, numbered by `words`.
Buffer<Candidate> list_uncounted(const ModelParts& model, const WordList& words,
                                 const WordBags& texts, std::span<const Candidate* const> counted) {
  WeightReader reader(model, words);
  Matcher matcher;
  Buffer<Candidate> listed;
  const auto try_family = [&](const FamilyWeights* family, Key key, Candidate feature) {
    if (family == nullptr) return false;
    const auto values = matcher.match(family->index(), {&key, 1}, false).values;
    if (values.empty()) return false;
    feature.value = values[0];
    feature.is_side = family == model.side();
    feature.use = use_of(feature, reader);
    if (feature.use > 0) listed.push_back(feature);
    return true;
  };
  std::vector<float> totals(words.size());
  for (const Candidate* feature : counted) {
    if (feature->length == 1) totals[feature->words[0] - 1] = feature->total;
  }
  const auto rows = static_cast<float>(all_rows(model.description.classes).weight);
  for (std::size_t own = 0; const std::uint32_t word : places_in(words, texts.vocabulary)) {
    const float total = rows * std::exp(-texts.rarities[own++]);
    if (totals[word] != 0) continue;
    const Candidate feature{{word + 1}, 1, 0, totals[word] = total, 0};
    if (try_family(model.families().data(), words.keys()[word], feature)) continue;
    try_family(model.side(), words.keys()[word], feature);
  }
  const auto keys = words.keys();
  const WordNumber mark = std::ranges::find(keys, word_key(kNegationMark)) - keys.begin() + 1;
  for (WordNumber word = 0; word < words.size(); ++word) {
    if (totals[word] == 0) continue;
    try_family(model.side(), negated_key(keys[word]),
               {{mark, word + 1}, 2, 0, kUsualShareNegated * totals[word], 0});
  }
  std::ranges::sort(listed, {}, &Candidate::words);
  return listed;
}

/// The words of `table` and of `texts`, and the mark of negation.
WordList all_words(const CountTable& table, const WordBags& texts) {
  ByteWriter spelling;
  spelling.raw(kNegationMark);
  WordList mark;
  mark.add(word_key(kNegationMark), std::move(spelling).share().view);
  const std::array<const WordList*, 3> lists = {&table.words(), &texts.vocabulary, &mark};
  return unite(lists);
}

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

WeightReader::WeightReader(const ModelParts& model, const WordList& words)
    : families_(model.families()),
      side_(model.side()),
      grams_(model.description.scoring.grams),
      words_(words),
      finder_(model.description.options, Contents::counts, indexes_of(families_)),
      sums_(sums_width(model.description.classes.size())) {}

std::span<const double> WeightReader::read(const Candidate& feature) {
  const FamilyWeights& family = feature.is_side ? *side_ : families_[feature.length - 1];
  const std::span weights(sums_.data(), family.classes);
  std::ranges::fill(weights, 0);
  family.add({&feature.value, 1}, sums_.data());
  if (feature.length == 1 && (grams_ == Grams::apart || feature.is_side)) {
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
  const std::shared_ptr<const KeptRows> unlabelled =
      read_unlabelled_rows(model.file, model.description, execution);
  const WordBags texts(*unlabelled, unlabelled->list.size());
  WordList words = all_words(table, texts);
  const Buffer<std::uint32_t> places = places_in(words, table.words());
  std::vector<const Candidate*> all;
  for (Buffer<Candidate>& part : parts) {
    for (Candidate& feature : part) {
      for (WordNumber& word : std::span(feature.words).first(feature.length)) {
        word = places[word - 1] + 1;
      }
      all.push_back(&feature);
    }
  }
  const Buffer<Candidate> uncounted = list_uncounted(model, words, texts, all);
  for (const Candidate& feature : uncounted) all.push_back(&feature);
  std::inplace_merge(all.begin(), all.end() - uncounted.size(), all.end(),
                     [](const Candidate* a, const Candidate* b) { return a->words < b->words; });

  // The bits of positive floats are in the order of their values.
  const Buffer<std::uint32_t> best = order_by(
      all.size(), [&](std::size_t i) { return ~std::bit_cast<std::uint32_t>(all[i]->use); });
  Ranking ranking{std::move(words), Buffer<Candidate>(std::min(most, all.size())), {}};
  for (std::size_t i = 0; i < ranking.features.size(); ++i) ranking.features[i] = *all[best[i]];
  ranking.record_order = order_by(ranking.features.size(), [&](std::size_t i) { return best[i]; });
  return ranking;
}

}  // namespace bayesift
