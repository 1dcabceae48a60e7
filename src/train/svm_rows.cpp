#include "train/svm_rows.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "base/parallel.hpp"
#include "model/scorer.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kTokensPerShard = 1 << 14;
/// Features this common are numbered first, so that they share cache lines.
constexpr float kFrequentTotal = 32;

/// How a family of the SVM of words is valued.
struct Rarity {
  /// It is added to log((rows + 1) / (count + 1)).
  float least;
  /// The mean squared norm of the family's part of a row, which acts as the usual C.
  double norm;
};
constexpr Rarity kRarityOfWords = {2, 0.3};
constexpr Rarity kRarityOfGrams = {1, 0.6};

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

/// Numbers all the vectors of a family, and gives them their values.
void add_by_rarity(const TrainingSet& set, const Families& families, std::size_t index,
                   Rarity rarity, SvmRows& listed) {
  const Family& family = families.all[index];
  Buffer<std::uint32_t>& numbers = listed.numbering.numbers[index];
  numbers.resize(family.counts.size());
  std::iota(numbers.begin(), numbers.end(), listed.numbering.size);
  listed.squares.resize(listed.numbering.size += numbers.size());
  const std::span squares = std::span(listed.squares).last(numbers.size());

  const bool multi_label = set.options.multi_label;
  const double rows = sum_of_classes(set.class_weights, multi_label);
  const auto one = static_cast<float>(set.row_weight);
  const auto all = static_cast<float>(rows) + one;
  double norm = 0;
  for (std::size_t vector = 0; vector < squares.size(); ++vector) {
    const float total = family.counts.heads[vector].total;
    const float value = rarity.least + std::max(std::log(all / (total + one)), 0.0F);
    squares[vector] = family.multiplicity[vector] != 0 ? value * value : 0;
    norm += total * squares[vector];
  }
  // A row is divided by the root of its words plus one.
  const double lengths = sum_of_classes(families.all[0].class_totals, multi_label) + rows;
  for (float& square : squares) square *= static_cast<float>(rarity.norm * lengths / norm);
}

/// What a lister wrote of a row.
struct ListedRow {
  std::uint32_t* end;
  double scale;
  float sum_of_squares = 0;
};

/// Lists a row's distinct words, and then their grams. It needs no search, since kept rows are
/// word numbers.
class WordLister {
 public:
  /// `vectors` has the count vector of each kept word.
  WordLister(const TrainingSet& set, const Families& families, bool with_grams,
             std::span<const std::uint32_t> vectors, std::span<const float> squares)
      : set_(set),
        families_(families),
        with_grams_(with_grams),
        squares_(squares),
        times_(with_grams ? squares.size() : 0, 0) {
    words_.reserve(vectors.size());
    for (const std::uint32_t vector : vectors) words_.push_back({vector, 0});
  }

  ListedRow operator()(const CountedRow& row, std::uint32_t* const out) {
    const std::uint32_t stamp = ++stamp_;
    std::uint32_t* end = out;
    std::size_t distinct = 0;
    for (const std::uint32_t token : set_.tokens_of(row)) {
      Word& word = words_[token];
      const unsigned is_new = std::exchange(word.last_row, stamp) != stamp;
      *end = word.vector;
      end += is_new & static_cast<unsigned>(word.vector != Families::kNoVector);
      distinct += is_new;
    }
    const std::span words(out, end);
    float sum = std::transform_reduce(words.begin(), words.end(), 0.0F, std::plus(),
                                      [&](std::uint32_t word) { return squares_[word]; });
    if (!with_grams_) return {end, length_scale(distinct), sum};

    const std::uint32_t first_gram = families_.all[0].counts.size();
    for (const std::uint32_t word : words) {
      for (const std::uint32_t gram : families_.grams_of(word)) *end++ = first_gram + gram;
    }
    const std::span grams(out + words.size(), end);
    for (const std::uint32_t gram : grams) sum += squares_[gram] * (2 * times_[gram]++ + 1);
    for (const std::uint32_t gram : grams) times_[gram] = 0;
    return {end, length_scale(distinct), sum};
  }

 private:
  struct Word {
    std::uint32_t vector;
    std::uint32_t last_row;
  };

  const TrainingSet& set_;
  const Families& families_;
  bool with_grams_;
  std::span<const float> squares_;
  /// How often the row has had each gram so far.
  Buffer<float> times_;
  Buffer<Word> words_;
  std::uint32_t stamp_ = 0;
};

/// Lists the words and phrases that some indexes have of a row.
class PhraseLister {
 public:
  PhraseLister(const TrainingSet& set, const std::vector<FeatureIndex>& indexes)
      : set_(set), finder_(set.options, Contents::counts, indexes) {}

  ListedRow operator()(const CountedRow& row, std::uint32_t* out) {
    const std::span<const Matches> families = finder_.find(set_.keys_of(row, keys_));
    for (const Matches& matches : families) out = std::ranges::copy(matches.values, out).out;
    return {out, length_scale(families[0])};
  }

 private:
  const TrainingSet& set_;
  Buffer<Key> keys_;
  FeatureFinder finder_;
};

/// Fills in the first `count` rows of `listed`. Each thread makes a Lister of `arguments`, which
/// writes at most `most_of(row)` features of a row.
template <class Lister, class MostOf>
void list_rows(const TrainingSet& set, std::size_t count, MostOf most_of, SvmRows& listed,
               const Execution& execution, const auto&... arguments) {
  const std::span<const CountedRow> rows(set.groups.rows.data(), count);
  std::vector<std::size_t> bounds = {0};
  for (const CountedRow& row : rows) bounds.push_back(bounds.back() + most_of(row));
  const std::vector<Shard> shards = cut_shards(
      count, kTokensPerShard, [&](std::size_t row) { return set.tokens_of(rows[row]).size(); });
  listed.rows.resize(count);
  // Only the part that is filled takes memory.
  listed.features.resize(bounds.back());
  std::atomic<std::size_t> filled = 0;

  struct alignas(64) Worker {
    std::optional<Lister> lister;
    Buffer<std::uint32_t> features;
  };
  std::vector<Worker> workers(worker_count(execution));
  parallel_for(execution, "fitting the SVM", shards.size(), [&](std::size_t task, unsigned worker) {
    auto& [lister, features] = workers[worker];
    if (!lister) lister.emplace(set, arguments...);
    const auto [first, last] = shards[task];
    std::uint32_t* const begin = at_least(features, bounds[last] - bounds[first]);
    std::uint32_t* end = begin;
    for (std::size_t row = first; row < last; ++row) {
      const ListedRow own = (*lister)(rows[row], end);
      listed.rows[row] = {{std::exchange(end, own.end), own.end},
                          set.classes_of(rows[row]),
                          static_cast<float>(own.scale),
                          static_cast<float>(rows[row].weight / set.row_weight),
                          own.sum_of_squares};
    }
    std::uint32_t* const place = listed.features.data() + filled.fetch_add(end - begin);
    std::copy(begin, end, place);
    for (SvmRow& row : std::span(listed.rows).subspan(first, last - first)) {
      row.features = {place + (row.features.data() - begin), row.features.size()};
    }
  });
}

}  // namespace

SvmRows list_word_rows(const TrainingSet& set, const Families& families, const SvmPlan& plan,
                       const Execution& execution) {
  SvmRows listed{{std::vector<Buffer<std::uint32_t>>(families.all.size())}};
  add_by_rarity(set, families, 0, kRarityOfWords, listed);
  if (plan.has_grams) add_by_rarity(set, families, families.all.size() - 1, kRarityOfGrams, listed);
  const Buffer<std::uint32_t> vectors = families.vectors_of(set.kept->words.keys());
  const auto most_of = [&](const CountedRow& row) {
    const std::span<const std::uint32_t> tokens = set.tokens_of(row);
    std::size_t most = tokens.size();
    for (const std::uint32_t token : tokens.first(plan.has_grams ? most : 0)) {
      if (vectors[token] != Families::kNoVector) most += families.grams_of(vectors[token]).size();
    }
    return most;
  };
  list_rows<WordLister>(set, plan.rows, most_of, listed, execution, families, plan.has_grams,
                        vectors, listed.squares);
  return listed;
}

SvmRows list_phrase_rows(const TrainingSet& set, const Families& families, const SvmPlan& plan,
                         const Execution& execution) {
  SvmRows listed;
  const std::vector<IndexBuilder> builders = number_features(families, listed.numbering, execution);
  std::vector<FeatureIndex> indexes(builders.size());
  std::ranges::transform(builders, indexes.begin(), &IndexBuilder::index);
  const auto most_of = [&](const CountedRow& row) {
    return set.tokens_of(row).size() * families.longest_phrase;
  };
  list_rows<PhraseLister>(set, plan.rows, most_of, listed, execution, indexes);
  return listed;
}

}  // namespace bayesift
