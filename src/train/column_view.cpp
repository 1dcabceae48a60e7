#include <algorithm>

#include "train/view.hpp"

namespace bayesift {
namespace {

class ColumnView final : public View {
 public:
  explicit ColumnView(const TrainingSet& set)
      : classes_(set.classes()), columns_(set.counts.classes, set.options, set.schema) {}

  std::vector<Score> scores() const override {
    return std::vector(columns_.size(), Score{1, true});
  }

  Scorer make_scorer() const override {
    return [this, logs = std::vector<double>(classes_)](const HeldOutRow& row,
                                                        ScoreTable scores) mutable {
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        if (!columns_.score(column, row.cells, row.removal_of_cells, logs))
          std::ranges::fill(logs, 0);
        for (std::size_t c = 0; c < classes_; ++c) {
          scores.of_class(c)[column] = static_cast<float>(logs[c]);
        }
      }
    };
  }

  void add_weights(std::span<const double> coefficients, WeightSums& sums,
                   const Execution&) const override {
    sums.column_weights.assign(coefficients.begin(), coefficients.end());
  }

 private:
  std::size_t classes_;
  ColumnModel columns_;
};

}  // namespace

std::unique_ptr<View> make_column_view(const TrainingSet& set) {
  return std::make_unique<ColumnView>(set);
}

}  // namespace bayesift
