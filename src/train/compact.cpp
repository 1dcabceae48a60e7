#include "bayesift/compact.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "base/parallel.hpp"
#include "count/intake.hpp"
#include "model/compact_weights.hpp"
#include "model/feature_finder.hpp"
#include "model/model_parts.hpp"
#include "model/scorer.hpp"

namespace bayesift {
namespace {

/// The step of the small weights, as a share of the typical weight.
constexpr double kStepShare = 0.2;
/// About the least that a feature takes in a file, so that no more are ranked than could fit.
constexpr std::size_t kLeastFeatureBytes = 3;

/// A scored feature of the full model.
struct Candidate {
  /// Ends with zeros, so that array order is record order.
  std::array<WordNumber, kLongestPhrase> words;
  unsigned length;
  Key key;
  float total;
  /// What leaving it out would cost: its squared weights, in every row that has it.
  float use;
};

/// Decides which features may be shipped. Unless rare ones are allowed, the counts must prove that
/// several rows had the feature: one row can reach a high count by repeating it, or by its weight.
class Discretion {
 public:
  Discretion(const Description& model, bool keep_rare)
      : keep_rare_(keep_rare), multi_label_(model.options.multi_label) {
    for (const auto& [key, tally] : model.classes) heaviest_rows_.push_back(tally.heaviest_row());
  }

  bool allows(std::span<const ClassCount> counts, bool counted_once_a_row) const {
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

 private:
  bool keep_rare_;
  bool multi_label_;
  std::vector<double> heaviest_rows_;
};

/// Reads features' weights back from a model, through the scoring kernel.
class WeightReader {
 public:
  WeightReader(const ModelParts& model, const CountTable& table)
      : model_(model),
        table_(table),
        finder_(model.description.options, Contents::counts, indexes_of(model.families())),
        sums_(sums_width(model.description.classes.size())) {}

  /// By class, shifted so that the most are near 0; empty if the feature is not scored.
  std::span<const double> read(const Candidate& feature) {
    const std::span<const FamilyWeights> families = model_.families();
    require_well_formed(feature.length <= families.size());
    const FamilyWeights& family = families[feature.length - 1];
    const Matches matches = matcher_.match(family.index(), {&feature.key, 1}, false);
    if (matches.values.empty()) return {};
    std::ranges::fill(sums_, 0);
    family.add(matches.values, sums_.data());
    if (feature.length == 1 && model_.description.scoring.grams == Grams::apart) {
      const std::string_view word = table_.words().spelling(feature.words[0] - 1);
      families.back().add(finder_.find_grams(word), sums_.data());
    }
    const std::span weights(sums_.data(), family.classes);
    ordered_.assign(weights.begin(), weights.end());
    const auto middle = ordered_.begin() + (ordered_.size() - 1) / 2;
    std::ranges::nth_element(ordered_, middle);
    for (double& weight : weights) weight -= *middle;
    return weights;
  }

 private:
  const ModelParts& model_;
  const CountTable& table_;
  Matcher matcher_;
  FeatureFinder finder_;
  std::vector<double> sums_;
  std::vector<double> ordered_;
};

/// The scored features that may be shipped, the most useful first.
std::vector<Candidate> rank_features(const ModelParts& model, const CountTable& table,
                                     const Discretion& discretion, std::size_t most,
                                     const Execution& execution) {
  const Description& description = model.description;
  const std::vector<Shard> shards = table.shards();
  std::vector<std::vector<Candidate>> parts(shards.size());
  parallel_for(execution, "compacting", shards.size(), [&](std::size_t task, unsigned) {
    WeightReader reader(model, table);
    table.for_each_feature(shards[task], [&](const CountedFeature& feature) {
      const double total = total_of(feature.counts(), description.options.multi_label);
      if (!discretion.allows(feature.counts(), counts_presence(description.options))) return;
      Candidate candidate{
          {}, feature.length(), table.key_of(feature.words()), static_cast<float>(total), 0};
      std::ranges::copy(feature.words(), candidate.words.begin());
      const std::span<const double> weights = reader.read(candidate);
      candidate.use =
          total * std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
      if (candidate.use > 0) parts[task].push_back(candidate);
    });
  });
  std::vector<Candidate> all;
  for (const auto& part : parts) all.insert(all.end(), part.begin(), part.end());
  const auto is_better = [](const Candidate& a, const Candidate& b) {
    return std::tie(b.use, a.key) < std::tie(a.use, b.key);
  };
  const auto end = all.begin() + std::min(most, all.size());
  std::nth_element(all.begin(), end, all.end(), is_better);
  all.erase(end, all.end());
  std::ranges::sort(all, is_better);
  return all;
}

/// A candidate's weights in whole steps, as a compact model lists them.
struct Listed {
  const Candidate* feature;
  std::size_t rank;
  std::vector<ClassCount> steps;
};

/// The candidates in record order.
std::vector<Listed> round_weights(std::span<const Candidate> ranked, double step,
                                  WeightReader& reader) {
  std::vector<Listed> listed;
  for (const Candidate& feature : ranked) {
    listed.push_back({&feature, listed.size(), {}});
    const std::span<const double> weights = reader.read(feature);
    for (std::uint32_t c = 0; c < weights.size(); ++c) {
      const std::int64_t steps = std::llround(weights[c] / step);
      if (steps != 0) listed.back().steps.push_back({c, steps_as_count(steps)});
    }
  }
  std::ranges::sort(listed, {}, [](const Listed& entry) { return entry.feature->words; });
  return listed;
}

/// A table of the `count` most useful features, with just the words and prefixes that they need.
CountTable make_table(std::span<const Listed> listed, std::size_t count, const CountTable& full) {
  std::vector<const Listed*> kept;
  std::vector<WordNumber> numbers(full.words().size() + 1);
  for (const Listed& entry : listed) {
    if (entry.rank >= count) continue;
    kept.push_back(&entry);
    for (const WordNumber word : entry.feature->words) numbers[word] = 1;
  }
  WordList words;
  for (std::size_t word = 1; word < numbers.size(); ++word) {
    if (numbers[word] == 0) continue;
    words.add(full.words().keys()[word - 1], full.words().spelling(word - 1));
    numbers[word] = words.size();
  }
  const auto write = [&](Shard all, unsigned, RecordWriter& writer) {
    auto next = kept.begin();
    for (WordNumber word = 1; word <= all.end; ++word) {
      const auto is_own = [&] {
        return next != kept.end() && numbers[(*next)->feature->words[0]] == word;
      };
      const bool has_weights = is_own() && (*next)->feature->length == 1;
      writer.word(has_weights ? std::span((*next++)->steps) : std::span<const ClassCount>());
      for (std::array<WordNumber, kLongestPhrase> last{}; is_own();
           last = (*next++)->feature->words) {
        const Candidate& phrase = *(*next)->feature;
        unsigned length = 2;
        while (phrase.words[length - 1] == last[length - 1]) ++length;
        for (; length < phrase.length; ++length)
          writer.phrase(length, numbers[phrase.words[length - 1]], {});
        writer.phrase(length, numbers[phrase.words[length - 1]], (*next)->steps);
      }
      writer.end_record();
    }
  };
  const std::vector<Shard> all = cut_shards(words.size(), words.size());
  return {full.classes(), std::move(words), all, write, MemoryAllowance(), {}};
}

/// The description of `full`, without what only its counts and rare values gave it.
Description describe_compact(Description full, const Discretion& discretion) {
  full.contents = Contents::compact_weights;
  full.scoring.grams = Grams::none;
  full.mix = {.views = {}, .corrections = {}, .threshold = full.mix.threshold};
  full.estimate = {};
  full.features = 0;
  for (std::size_t column = 0; column < full.schema.category.size(); ++column) {
    std::set<std::string, std::less<>> rare;
    for (const auto& [value, counts] : category_counts(full.classes, column)) {
      if (!discretion.allows(counts, true)) {
        rare.emplace(value);
      } else {
        ++full.features;
      }
    }
    for (auto& [key, tally] : full.classes) {
      erase_if(tally.categories[column],
               [&](const auto& entry) { return rare.contains(entry.first); });
    }
  }
  return full;
}

}  // namespace

Model compact(const Model& model, const CompactOptions& options, const Execution& execution) {
  const ModelParts& parts = model.parts();
  if (parts.description.contents != Contents::counts) {
    throw ModelError("the model is compacted already. Compact the model that it was made from.");
  }
  const CountTable table = parts.table();
  const Discretion discretion(parts.description, options.keep_rare);
  const std::vector<Candidate> ranked =
      rank_features(parts, table, discretion, options.size / kLeastFeatureBytes, execution);
  if (ranked.empty() && parts.columns.size() == 0 && model.classes().size() > 1) {
    throw UsageError(
        "no feature is known to occur in two rows or more. Allow the others with --keep-rare.");
  }

  Description description = describe_compact(parts.description, discretion);
  double use = 0;
  double total = 0;
  for (const Candidate& feature : ranked) {
    use += feature.use;
    total += feature.total;
  }
  description.weight_step =
      kStepShare * std::sqrt(use / std::max(total, 1e-300) / (description.classes.size() - 0.99));
  WeightReader reader(parts, table);
  const std::vector<Listed> listed = round_weights(ranked, description.weight_step, reader);

  const auto file_of = [&, column_values = description.features](std::size_t count) {
    description.features = column_values + count;
    return assemble_file(description, make_table(listed, count, table), {});
  };
  std::size_t fitting = ranked.empty() ? 0 : 1;
  if (const std::uint64_t least = file_of(fitting).size_in_bytes(); least > options.size) {
    throw UsageError(
        fmt::format("--size is too small: this model needs at least {} bytes.", least));
  }
  for (std::size_t too_many = ranked.size() + 1; fitting + 1 < too_many;) {
    const std::size_t middle = (fitting + too_many) / 2;
    (file_of(middle).size_in_bytes() <= options.size ? fitting : too_many) = middle;
  }
  return Model(std::make_shared<ModelParts>(file_of(fitting)));
}

}  // namespace bayesift
