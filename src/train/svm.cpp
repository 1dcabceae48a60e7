#include "train/svm.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "model/feature_finder.hpp"
#include "model/scorer.hpp"
#include "train/feature_filter.hpp"
#include "train/svm_solver.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kFolds = 5;
constexpr std::size_t kTokensPerShard = 1 << 16;
/// Features this common are numbered first, so that they share cache lines.
constexpr float kCommonTotal = 16;
/// With many classes most weights are tiny, and would make the model features times classes large.
constexpr float kLeastWeight = 0.01F;

constexpr std::uint32_t kUnused = UINT32_MAX;

/// The SVM's own number for each feature of each family, or kUnused.
struct Numbering {
  std::vector<Buffer<std::uint32_t>> numbers;
  std::uint32_t size = 0;
};

Numbering number_features(const Families& families, float floor) {
  Numbering numbering;
  for (std::size_t family = 0; family < families.longest_phrase; ++family) {
    numbering.numbers.emplace_back(families.all[family].rows.size(), kUnused);
  }
  for (const bool common : {true, false}) {
    for (std::size_t family = 0; family < families.longest_phrase; ++family) {
      const FeatureRows& counts = families.all[family].rows;
      for (std::size_t feature = 0; feature < counts.size(); ++feature) {
        const float total = counts.heads[feature].total;
        if (total >= floor && (total >= kCommonTotal) == common) {
          numbering.numbers[family][feature] = numbering.size++;
        }
      }
    }
  }
  return numbering;
}

/// Finds the features of each row, and puts them in `storage`.
std::vector<SvmRow> list_rows(std::span<const TuningRow> rows, const Families& families,
                              const Numbering& numbering, const Description& description,
                              Buffer<std::uint32_t>& storage, const Execution& execution) {
  const auto room_of = [&](std::size_t row) {
    return rows[row].sampled->tokens * families.longest_phrase;
  };
  const std::vector<Shard> shards = cut_shards(rows.size(), kTokensPerShard, room_of);
  std::vector<std::size_t> starts = {0};
  for (std::size_t row = 0; row < rows.size(); ++row)
    starts.push_back(starts.back() + room_of(row));
  storage.resize(starts.back());

  const ClassTally all = all_rows(description.classes);
  std::vector<SvmRow> listed(rows.size());
  Pool<std::pair<Tokenizer, FeatureFinder>> searchers;
  parallel_for(execution, "fitting the SVM", shards.size(), [&](std::size_t task, unsigned) {
    const auto list = [&](std::pair<Tokenizer, FeatureFinder>& searcher) {
      auto& [tokenizer, finder] = searcher;
      std::uint32_t* next = storage.data() + starts[shards[task].begin];
      for (std::size_t row = shards[task].begin; row < shards[task].end; ++row) {
        const std::span<const Matches> matches =
            finder.find(tokenizer.scan(rows[row].sampled->text));
        const std::uint32_t* first = next;
        for (std::size_t family = 0; family < matches.size(); ++family) {
          std::uint32_t* const begin = next;
          for (const std::uint32_t feature : matches[family].values)
            *next++ = numbering.numbers[family][feature];
          next = std::remove(begin, next, kUnused);
        }
        listed[row] = {{first, next},
                       rows[row].classes,
                       static_cast<float>(length_scale(matches[0])),
                       static_cast<float>(rows[row].sampled->weight * all.rows / all.weight)};
      }
    };
    searchers.use(list, description.options.text,
                  FeatureFinder(description.options, description.contents, families.indexes()));
  });
  return listed;
}

struct Weight {
  std::uint32_t number;
  Cell cell;
};

/// Sorts the weights of all blocks of classes by family and feature.
std::vector<FeatureRows> by_feature(std::span<const Buffer<Weight>> blocks,
                                    const Numbering& numbering) {
  Buffer<std::uint32_t> next(numbering.size, 0);
  for (const Buffer<Weight>& block : blocks) {
    for (const Weight& weight : block) ++next[weight.number];
  }
  std::vector<FeatureRows> families(numbering.numbers.size());
  std::vector<Cell*> places(numbering.size);
  for (std::size_t family = 0; family < families.size(); ++family) {
    const Buffer<std::uint32_t>& numbers = numbering.numbers[family];
    FeatureRows& rows = families[family];
    rows.heads.reserve(numbers.size() + 1);
    for (const std::uint32_t number : numbers) {
      rows.heads.push_back(
          {rows.heads.back().first_cell + (number != kUnused ? next[number] : 0), 0});
    }
    rows.cells.resize(rows.heads.back().first_cell);
    for (std::size_t feature = 0; feature < numbers.size(); ++feature) {
      if (numbers[feature] != kUnused) places[numbers[feature]] = rows[feature].data();
    }
  }
  for (const Buffer<Weight>& block : blocks) {
    for (const Weight& weight : block) *places[weight.number]++ = weight.cell;
  }
  return families;
}

}  // namespace

Svm train_svm(std::span<const TuningRow> rows, std::size_t held_out, const Families& families,
              const Description& description, const Execution& execution) {
  const std::size_t classes = description.classes.size();
  const Numbering numbering =
      number_features(families, static_cast<float>(repeated_floor(description.classes)));
  Buffer<std::uint32_t> storage;
  const std::vector<SvmRow> listed =
      list_rows(rows, families, numbering, description, storage, execution);

  // Of two classes, one against the other says it all.
  const std::size_t labels = classes - description.options.multi_label;
  const bool is_pair = classes == 2 && labels == 2;
  const std::vector<Shard> blocks =
      is_pair ? std::vector<Shard>{{1, 2}} : cut_shards(labels, kSvmLanes);
  // The first fold holds nothing out. The rows are in hash order, so any stretch is a fair sample.
  std::vector<Shard> folds = cut_shards(held_out, (rows.size() + kFolds - 1) / kFolds);
  folds.insert(folds.begin(), {0, 0});

  Svm svm{{}, std::vector<double>(classes), std::vector<float>(held_out * classes)};
  std::vector<Buffer<Weight>> weights(blocks.size());
  parallel_for(
      execution, "fitting the SVM", folds.size() * blocks.size(), [&](std::size_t task, unsigned) {
        const Shard fold = folds[task / blocks.size()];
        const Shard block = blocks[task % blocks.size()];
        const SvmSolution solution = solve_svm(listed, fold, numbering.size, block);
        for (std::size_t row = fold.begin; row < fold.end; ++row) {
          std::copy_n(solution.score(listed[row]).begin(), block.size(),
                      &svm.held_out_scores[row * classes + block.begin]);
        }
        if (fold.size() != 0) return;
        std::copy_n(solution.intercepts.begin(), block.size(), &svm.intercepts[block.begin]);
        for (std::uint32_t number = 0; number < numbering.size; ++number) {
          for (std::uint32_t c = block.begin; c < block.end; ++c) {
            const float weight = solution.weight(number, c - block.begin);
            if (std::abs(weight) > (is_pair ? 0 : kLeastWeight))
              weights[task].push_back({number, {c, weight}});
          }
        }
      });
  svm.weights = by_feature(weights, numbering);
  return svm;
}

}  // namespace bayesift
