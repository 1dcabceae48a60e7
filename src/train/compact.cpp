#include "bayesift/compact.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "model/compact_weights.hpp"
#include "train/compact_features.hpp"

namespace bayesift {
namespace {

/// The step of the weights, as a share of the typical weight.
constexpr double kStepShare = 0.2;
/// Where all features fit, the room that is left halves the step up to this many times.
constexpr int kMostHalvings = 3;
/// About the least that a feature takes in a file, so that no more are ranked than could fit.
constexpr std::size_t kLeastFeatureBytes = 3;
/// A file is full if no more than this share of its size is left.
constexpr double kSpareShare = 0.0005;

double usual_step(std::span<const Candidate> features, std::size_t classes) {
  double use = 0;
  double total = 0;
  for (const Candidate& feature : features) {
    use += feature.use;
    total += feature.total;
  }
  return kStepShare * std::sqrt(use / std::max(total, 1e-300) / (classes - 0.99));
}

/// Makes compact files of the most useful features, with weights in whole steps.
class Compactor {
 public:
  /// Rounds the weights of as many features as might fit `size`.
  Compactor(const ModelParts& full, const Ranking& ranking, Description description,
            std::uint64_t size)
      : ranking_(ranking), description_(std::move(description)) {
    WeightReader reader(full, ranking.words);
    for (const Candidate& feature : ranking.features) {
      const std::span<const double> weights = reader.read(feature);
      for (std::uint32_t c = 0; c < weights.size(); ++c) {
        const std::int64_t steps = std::llround(weights[c] / description_.weight_step);
        if (steps != 0) steps_.push_back({c, steps_as_count(steps)});
      }
      starts_.push_back(steps_.size());
      // Each weight takes a byte at least.
      if (steps_.size() > size) break;
    }
  }

  /// No more features than this can fit.
  std::size_t features() const { return starts_.size() - 1; }

  ModelFile file_of(std::size_t count) const {
    Description description = description_;
    description.features += count;
    return assemble_file(std::move(description), table_of(count), {});
  }

 private:
  std::span<const ClassCount> steps_of(std::size_t rank) const {
    return {steps_.data() + starts_[rank], steps_.data() + starts_[rank + 1]};
  }

  /// A table of the first `count` features, with just the words and prefixes that they need.
  CountTable table_of(std::size_t count) const {
    std::vector<WordNumber> numbers(ranking_.words.size() + 1);
    for (const Candidate& feature : std::span(ranking_.features).first(count)) {
      for (const WordNumber word : feature.words) numbers[word] = 1;
    }
    WordList words;
    for (std::size_t word = 1; word < numbers.size(); ++word) {
      if (numbers[word] == 0) continue;
      words.add(ranking_.words.keys()[word - 1], ranking_.words.spelling(word - 1));
      numbers[word] = words.size();
    }
    Buffer<std::uint32_t> ranks = ranking_.record_order;
    std::erase_if(ranks, [&](std::uint32_t rank) { return rank >= count; });
    const auto write = [&](Shard all, unsigned, RecordWriter& writer) {
      std::span<const std::uint32_t> rest = ranks;
      for (WordNumber word = 1; word <= all.end; ++word) {
        const auto is_other = [&](auto rank) {
          return numbers[ranking_.features[rank].words[0]] != word;
        };
        const std::size_t own = std::ranges::find_if(rest, is_other) - rest.begin();
        write_record(rest.first(own), numbers, writer);
        rest = rest.subspan(own);
      }
    };
    const std::vector<Shard> all = cut_shards(words.size(), words.size());
    return {description_.classes.size(), std::move(words), all, write, MemoryAllowance(), {}};
  }

  /// The features of `ranks` start with the same word. `numbers` gives each word its new one.
  void write_record(std::span<const std::uint32_t> ranks, std::span<const WordNumber> numbers,
                    RecordWriter& writer) const {
    const bool has_word = !ranks.empty() && ranking_.features[ranks[0]].length == 1;
    writer.word(has_word ? steps_of(ranks[0]) : std::span<const ClassCount>());
    std::array<WordNumber, kLongestPhrase> last{};
    for (const std::uint32_t rank : ranks.subspan(has_word)) {
      const Candidate& phrase = ranking_.features[rank];
      unsigned length = 2;
      while (phrase.words[length - 1] == last[length - 1]) ++length;
      for (; length < phrase.length; ++length) {
        writer.phrase(length, numbers[phrase.words[length - 1]], {});
      }
      writer.phrase(length, numbers[phrase.words[length - 1]], steps_of(rank));
      last = phrase.words;
    }
    writer.end_record();
  }

  const Ranking& ranking_;
  Description description_;
  /// The weights of the features, by rank.
  Buffer<ClassCount> steps_;
  Buffer<std::size_t> starts_ = {0};
};

/// How many features fill `size`.
std::size_t count_fitting(const Compactor& compactor, std::uint64_t size) {
  struct Trial {
    std::size_t count;
    std::uint64_t size;
  };
  const auto try_count = [&](std::size_t count) {
    return Trial{count, compactor.file_of(count).size_in_bytes()};
  };
  Trial under = try_count(std::min<std::size_t>(compactor.features(), 1));
  if (under.size > size) {
    throw UsageError(
        fmt::format("--size is too small: this model needs at least {} bytes.", under.size));
  }
  Trial over = try_count(compactor.features());
  if (over.size <= size) return over.count;
  // The size grows nearly in step with the count. Aiming a little short ends the search soonest.
  const double aim = size * (1 - kSpareShare / 2);
  while (under.count + 1 < over.count && under.size < size * (1 - kSpareShare)) {
    const double share = std::clamp((aim - under.size) / (over.size - under.size), 0.01, 0.99);
    const auto more = static_cast<std::size_t>(share * (over.count - under.count));
    const Trial trial = try_count(under.count + std::max<std::size_t>(more, 1));
    (trial.size <= size ? under : over) = trial;
  }
  return under.count;
}

/// The description of `full`, without what only its rows, counts and rare values gave it.
Description describe_compact(Description full, const PrivacyFilter& privacy) {
  full.contents = Contents::compact_weights;
  full.scoring.grams = Grams::none;
  full.scoring.has_side = false;
  full.unlabelled_rows = 0;
  full.fit.mix = {.views = {}, .intercepts = {}, .threshold = full.fit.mix.threshold};
  full.kept_rows = {};
  full.inherited = {};
  full.features = 0;
  for (std::size_t column = 0; column < full.schema.category.size(); ++column) {
    std::set<std::string, std::less<>> rare;
    for (const auto& [value, counts] : category_counts(full.classes, column)) {
      if (!privacy.allows(counts, true)) {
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
  if (model.is_compact()) {
    throw ModelError("the model is compacted already. Compact the model that it was made from.");
  }
  const PrivacyFilter privacy(parts.description, options.keep_rare);
  const Ranking ranking = rank_features(parts, *parts.table(execution), privacy,
                                        options.size / kLeastFeatureBytes + 1, execution);
  if (ranking.features.empty() && !model.schema().has_cells() && model.classes().size() > 1) {
    if (options.keep_rare) {
      throw ModelError("no feature of the model tells its classes apart. Train it on more rows.");
    }
    throw UsageError(
        "no feature is known to occur in two rows or more. Allow the others with --keep-rare.");
  }

  Description description = describe_compact(parts.description, privacy);
  description.weight_step = usual_step(ranking.features, description.classes.size());
  const Compactor compactor(parts, ranking, description, options.size);
  const std::size_t count = count_fitting(compactor, options.size);
  ModelFile file = compactor.file_of(count);
  for (int halving = 0; halving < kMostHalvings && count == ranking.features.size(); ++halving) {
    description.weight_step /= 2;
    const Compactor finer(parts, ranking, description, options.size);
    if (finer.features() < count) break;
    ModelFile larger = finer.file_of(count);
    if (larger.size_in_bytes() > options.size) break;
    file = std::move(larger);
  }
  return Model(std::make_shared<ModelParts>(std::move(file)));
}

}  // namespace bayesift
