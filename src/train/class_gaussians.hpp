#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "bayesift/execution.hpp"
#include "train/panel.hpp"

namespace bayesift {

/// A vector to learn from.
struct Point {
  /// Its numbers at any scale, a signed byte each.
  std::string_view bytes;
  /// It is 1 for a usual row. A point without weight is left out.
  double weight = 0;
  /// Its classes, ascending. It is taken to vary about the mean of the last.
  std::span<const std::uint32_t> classes = {};
};

/// Linear discriminant analysis of vectors at unit length: a Gaussian for each class, all with one
/// covariance. Few rows tell little, so the covariance is drawn toward a multiple of the identity,
/// and each class's mean toward the mean of all. Immutable.
class ClassGaussians {
 public:
  /// There is one fit for each of `shrinkages`. Of `size` numbers and N rows, it adds
  /// `shrinkage + size / N` times the mean variance to each variance.
  ClassGaussians(std::span<const Point> points, std::size_t size, std::size_t classes,
                 std::span<const double> shrinkages, const Execution& execution);

  /// Up to kLanes vectors, as Point::bytes, made ready for `score_without`.
  Panel prepare(std::size_t fit, std::span<const std::string_view> vectors) const;

  /// Writes the log-likelihood of the vector in `lane` for each class, but for a constant, as a fit
  /// without `point` gives it. The point's own vector is in `lane_of_point`, if it has weight.
  void score_without(std::size_t fit, const Panel& prepared, std::size_t lane, const Point& point,
                     std::size_t lane_of_point, std::span<double> out) const;

  /// Adds the weights that give the scores of a fit, times `share`, as Scoring::vector_weights.
  void add_weights(std::size_t fit, double share, std::span<float> weights) const;

 private:
  struct Fit {
    Cholesky scatter;
    /// The offsets of the classes' means from the centre, whitened, and their squared lengths.
    std::vector<Panel> offsets;
    std::vector<double> squares;
  };

  std::vector<double> average(std::span<const Point> points);
  Fit make_fit(Cholesky scatter, std::span<const double> means) const;

  std::size_t size_;
  double all_weight_ = 0;
  std::vector<double> class_weights_;
  /// What the scatter is divided by to give the covariance.
  double freedom_ = 1;
  /// The mean of all points.
  std::vector<double> centre_;
  std::vector<Fit> fits_;
};

}  // namespace bayesift
