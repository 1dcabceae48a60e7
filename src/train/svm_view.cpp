#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "train/svm_rows.hpp"
#include "train/view.hpp"

namespace bayesift {
namespace {

/// Few rows are gone through more often, until about this many have been.
constexpr std::size_t kRowsToSettle = 35'000;
constexpr std::size_t kFewestPasses = 2;
constexpr std::size_t kMostPasses = 4;
/// With many classes most weights are tiny, and would make the model features times classes large.
constexpr float kLeastWeight = 0.01F;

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

/// Lists the weights of the first lanes, which solved `problems`.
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
SparseVectors by_feature(std::span<const Buffer<Weight>> batches, std::size_t features) {
  SparseVectors vectors;
  vectors.heads.assign(features + 1, {0, 0});
  for (const Buffer<Weight>& batch : batches) {
    for (const Weight& weight : batch) ++vectors.heads[weight.number].first_cell;
  }
  std::uint32_t cells = 0;
  for (SparseVectors::Head& head : vectors.heads) head.first_cell = cells += head.first_cell;
  vectors.cells.resize(cells);
  for (const Buffer<Weight>& batch : batches) {
    for (const Weight& weight : batch)
      vectors.cells[--vectors.heads[weight.number].first_cell] = weight.cell;
  }
  return vectors;
}

class SvmView final : public View {
 public:
  SvmView(const TrainingSet& set, const SvmPlan& plan, SvmRows listed, const Execution& execution)
      : classes_(set.classes()),
        numbering_(std::move(listed.numbering)),
        intercepts_(classes_),
        held_out_scores_(plan.problems.back().held_out.end * classes_) {
    const std::size_t passes = std::clamp(kRowsToSettle / plan.rows, kFewestPasses, kMostPasses);
    solve(plan.problems,
          {listed.rows, numbering_.size, listed.squares, static_cast<unsigned>(passes)}, execution);
  }

  std::vector<Score> scores() const override { return {{0, true, kLeewayAlone}}; }

  Scorer make_scorer() const override { return stored_scorer(held_out_scores_, classes_); }

  void add_weights(std::span<const double> coefficients, WeightSums& sums,
                   const Execution&) const override {
    const double share = coefficients[0];
    for (std::size_t c = 0; c < classes_; ++c) sums.intercepts[c] += share * intercepts_[c];
    for (std::size_t family = 0; family < numbering_.numbers.size(); ++family) {
      if (share == 0 || numbering_.numbers[family].empty()) continue;
      sums.families[family].extras.emplace_back([=, this](std::size_t vector, double* by_class) {
        const std::uint32_t number = numbering_.numbers[family][vector];
        if (number == SvmNumbering::kUnused) return;
        for (const auto [c, weight] : weights_[number]) by_class[c] += share * weight;
      });
    }
  }

 private:
  void solve(std::span<const SvmProblem> problems, const SvmData& data,
             const Execution& execution) {
    const std::vector<Shard> batches = batch_problems(problems.size());

    std::vector<Buffer<Weight>> weights(batches.size());
    std::vector<SvmSolutions> solutions(worker_count(execution));
    const auto solve_batch = [&](std::size_t task, unsigned worker) {
      const auto batch = problems.subspan(batches[task].begin, batches[task].size());
      SvmSolutions& solved = solutions[worker];
      solve_svms(data, batch, solved);
      std::size_t final = 0;
      for (std::size_t lane = 0; lane < batch.size(); ++lane) {
        const auto [c, fold] = batch[lane];
        if (fold.size() == 0) intercepts_[c] = solved.intercepts[final++];
        for (std::size_t row = fold.begin; row < fold.end; ++row) {
          held_out_scores_[row * classes_ + c] = solved.score(row, lane);
        }
      }
      weights[task] =
          list_weights(solved, batch.first(final), data.features, classes_ == 2 ? 0 : kLeastWeight);
    };
    parallel_for(execution, "fitting the SVM", batches.size(), solve_batch);
    weights_ = by_feature(weights, data.features);
  }

  std::size_t classes_;
  SvmNumbering numbering_;
  /// The weights of each of the SVM's features, but for those too small to matter.
  SparseVectors weights_;
  std::vector<double> intercepts_;
  /// For each held-out row, each class's score from an SVM that was trained without the row.
  std::vector<float> held_out_scores_;
};

}  // namespace

std::unique_ptr<View> make_word_svm_view(const TrainingSet& set, const Families& families,
                                         const SvmPlan& plan, const Execution& execution) {
  return std::make_unique<SvmView>(set, plan, list_word_rows(set, families, plan, execution),
                                   execution);
}

std::unique_ptr<View> make_phrase_svm_view(const TrainingSet& set, const Families& families,
                                           const SvmPlan& plan, const Execution& execution) {
  return std::make_unique<SvmView>(set, plan, list_phrase_rows(set, families, plan, execution),
                                   execution);
}

}  // namespace bayesift
