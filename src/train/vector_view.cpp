#include <algorithm>
#include <array>
#include <tuple>

#include "train/class_gaussians.hpp"
#include "train/view.hpp"

namespace bayesift {
namespace {

/// There is a score for each. The first trusts the covariance, and the second hardly does.
constexpr std::array kShrinkages = {0.3, 3.0};

std::string_view vector_of(const CountedRow& row, const TrainingSet& set, CellReader& cells) {
  cells.read(set.kept->list.cells_of(row.row));
  return cells.vector();
}

/// A group is one point, so that leaving it out takes one step. That has the first row's vector,
/// the weightiest label of that row's text, and the weight of all the rows with this label.
Point point_of(std::span<const CountedRow> group, const TrainingSet& set, CellReader& cells) {
  const std::uint64_t hash = set.stored(group[0]).hash;
  const CountedRow& chosen = *std::ranges::max_element(group, {}, [&](const CountedRow& row) {
    return std::tuple(set.stored(row).hash == hash, row.weight, phrase_key(hash, row.label));
  });
  Point point{vector_of(group[0], set, cells), 0, set.classes_of(chosen)};
  if (point.bytes.empty() || point.classes.empty()) return point;
  for (const CountedRow& row : group) {
    if (row.label == chosen.label) point.weight += row.weight / set.row_weight;
  }
  return point;
}

/// One for each group, and then one for each row that is never held out.
std::vector<Point> list_points(const TrainingSet& set) {
  CellReader cells(set.schema);
  std::vector<Point> points;
  for (std::size_t group = 0; group < set.groups.size(); ++group) {
    points.push_back(point_of(set.groups[group], set, cells));
  }
  for (const CountedRow& row : std::span(set.groups.rows).subspan(set.groups.starts.back())) {
    points.push_back(point_of({&row, 1}, set, cells));
  }
  return points;
}

/// Scores held-out rows. They come in order, so it prepares the vectors of the next ones together.
class VectorScorer {
 public:
  VectorScorer(const TrainingSet& set, std::span<const Point> points,
               const ClassGaussians& gaussians)
      : set_(set),
        points_(points),
        gaussians_(gaussians),
        cells_(set.schema),
        logs_(set.classes()) {}

  void operator()(const HeldOutRow& row, ScoreTable scores) {
    const Buffer<std::uint32_t>& starts = set_.groups.starts;
    const std::size_t group = std::ranges::upper_bound(starts, row.index) - starts.begin() - 1;
    if (row.index < rows_.begin || row.index >= rows_.end) prepare(row.index, points_[group]);
    const std::size_t lane = lane_of(row.index);
    const Point& point = points_[group];
    for (std::size_t fit = 0; fit < prepared_.size(); ++fit) {
      if (vectors_[lane].empty() || point.classes.empty()) {
        std::ranges::fill(logs_, 0);
      } else {
        gaussians_.score_without(fit, prepared_[fit], lane, point, lane_of(starts[group]), logs_);
      }
      for (std::size_t c = 0; c < logs_.size(); ++c)
        scores.of_class(c)[fit] = static_cast<float>(logs_[c]);
    }
  }

 private:
  /// Lane 0 has the point of the first row, whose group may have begun earlier.
  std::size_t lane_of(std::size_t row) const {
    return row < rows_.begin ? 0 : 1 + row - rows_.begin;
  }

  void prepare(std::size_t first, const Point& point) {
    rows_ = {first, std::min(first + kLanes - 1, set_.groups.rows.size())};
    vectors_ = {point.bytes};
    for (std::size_t row = rows_.begin; row < rows_.end; ++row) {
      vectors_.push_back(vector_of(set_.groups.rows[row], set_, cells_));
    }
    for (std::size_t fit = 0; fit < prepared_.size(); ++fit)
      prepared_[fit] = gaussians_.prepare(fit, vectors_);
  }

  const TrainingSet& set_;
  std::span<const Point> points_;
  const ClassGaussians& gaussians_;
  CellReader cells_;
  Shard rows_ = {};
  std::vector<std::string_view> vectors_;
  std::array<Panel, kShrinkages.size()> prepared_;
  std::vector<double> logs_;
};

class VectorView final : public View {
 public:
  VectorView(const TrainingSet& set, const Execution& execution)
      : set_(set),
        points_(list_points(set)),
        gaussians_(points_, set.schema.vector.size, set.classes(), kShrinkages, execution) {}

  /// The second score is the safer with few rows. Its variances are too large, so it is scaled up.
  std::vector<Score> scores() const override { return {{0, true}, {3, false}}; }

  Scorer make_scorer() const override { return VectorScorer(set_, points_, gaussians_); }

  void add_weights(std::span<const double> coefficients, WeightSums& sums,
                   const Execution&) const override {
    sums.vector_weights.assign((set_.schema.vector.size + 1) * set_.classes(), 0);
    for (std::size_t fit = 0; fit < coefficients.size(); ++fit) {
      gaussians_.add_weights(fit, coefficients[fit], sums.vector_weights);
    }
  }

 private:
  const TrainingSet& set_;
  std::vector<Point> points_;
  ClassGaussians gaussians_;
};

}  // namespace

std::unique_ptr<View> make_vector_view(const TrainingSet& set, const Execution& execution) {
  return std::make_unique<VectorView>(set, execution);
}

}  // namespace bayesift
