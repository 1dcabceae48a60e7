#include "train/svm.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "train/svm_rows.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kFolds = 5;
/// Few rows are gone through more often, until about this many have been.
constexpr std::size_t kRowsToSettle = 35'000;
constexpr std::size_t kFewestPasses = 2;
constexpr std::size_t kMostPasses = 4;
/// With many classes most weights are tiny, and would make the model features times classes large.
constexpr float kLeastWeight = 0.01F;

/// The problems of all rows, by ascending class, and then those that hold out each fold.
std::vector<SvmProblem> list_problems(Shard classes, std::size_t rows, std::size_t held_out) {
  // The rows are in hash order, so any stretch is a fair sample.
  std::vector<Shard> folds = cut_shards(held_out, (rows + kFolds - 1) / kFolds);
  folds.insert(folds.begin(), {0, 0});
  std::vector<SvmProblem> problems;
  for (const Shard fold : folds) {
    for (std::uint32_t c = classes.begin; c < classes.end; ++c) problems.push_back({c, fold});
  }
  return problems;
}

/// As few batches as there can be, but an even number, so that two threads end together. They do
/// not depend on the number of threads.
std::vector<Shard> batch_problems(std::size_t problems) {
  const std::size_t batches = 2 * ((problems + 2 * svm_lanes() - 1) / (2 * svm_lanes()));
  return cut_shards(problems, (problems + batches - 1) / batches);
}

struct Weight {
  std::uint32_t number;
  Cell cell;
};

/// Of the first lanes, which solved `problems`.
Buffer<Weight> list_weights(const SvmSolutions& solutions, std::span<const SvmProblem> problems,
                            std::size_t features, float least) {
  Buffer<Weight> weights(features * problems.size() + 1);
  std::size_t size = 0;
  for (std::uint32_t number = 0; number < features; ++number) {
    for (std::size_t lane = 0; lane < problems.size(); ++lane) {
      const float weight = solutions.weight(number, lane);
      weights[size] = {number, {problems[lane].class_index, weight}};
      size += std::abs(weight) > least;
    }
  }
  return {weights.begin(), weights.begin() + size};
}

/// Sorts the weights of all batches by feature.
FeatureRows by_feature(std::span<const Buffer<Weight>> batches, std::size_t features) {
  FeatureRows rows;
  rows.heads.assign(features + 1, {0, 0});
  for (const Buffer<Weight>& batch : batches) {
    for (const Weight& weight : batch) ++rows.heads[weight.number].first_cell;
  }
  std::uint32_t cells = 0;
  for (FeatureRows::Head& head : rows.heads) head.first_cell = cells += head.first_cell;
  rows.cells.resize(cells);
  for (const Buffer<Weight>& batch : batches) {
    for (const Weight& weight : batch)
      rows.cells[--rows.heads[weight.number].first_cell] = weight.cell;
  }
  return rows;
}

}  // namespace

Svm train_svm(std::span<const TuningRow> rows, std::size_t held_out, const Families& families,
              const Description& description, const Execution& execution) {
  const std::size_t classes = description.classes.size();
  SvmRows listed = list_svm_rows(rows, families, description, execution);
  Svm svm{std::move(listed.numbering),
          {},
          std::vector<double>(classes),
          std::vector<float>(held_out * classes)};
  const SvmData data{
      listed.rows, svm.numbering.size,
      static_cast<unsigned>(std::clamp(kRowsToSettle / rows.size(), kFewestPasses, kMostPasses))};

  // Of two classes, one against the other says it all.
  const std::size_t labels = classes - description.options.multi_label;
  const bool is_pair = classes == 2 && labels == 2;
  const std::vector<SvmProblem> problems = list_problems({is_pair, labels}, rows.size(), held_out);
  const std::vector<Shard> batches = batch_problems(problems.size());

  std::vector<Buffer<Weight>> weights(batches.size());
  std::vector<SvmSolutions> solutions(worker_count(execution));
  parallel_for(
      execution, "fitting the SVM", batches.size(), [&](std::size_t task, unsigned worker) {
        const auto batch = std::span(problems).subspan(batches[task].begin, batches[task].size());
        SvmSolutions& solved = solutions[worker];
        solve_svms(data, batch, solved);
        std::size_t final = 0;
        for (std::size_t lane = 0; lane < batch.size(); ++lane) {
          const auto [c, fold] = batch[lane];
          if (fold.size() == 0) svm.intercepts[c] = solved.intercepts[final++];
          for (std::size_t row = fold.begin; row < fold.end; ++row) {
            svm.held_out_scores[row * classes + c] = solved.score(row, lane);
          }
        }
        weights[task] =
            list_weights(solved, batch.first(final), data.features, is_pair ? 0 : kLeastWeight);
      });
  svm.weights = by_feature(weights, data.features);
  return svm;
}

}  // namespace bayesift
