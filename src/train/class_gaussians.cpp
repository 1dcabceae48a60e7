#include "train/class_gaussians.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "base/parallel.hpp"
#include "base/shards.hpp"

namespace bayesift {
namespace {

/// A class's mean is what it would be with this many more rows at the centre.
constexpr double kRowsAtCentre = 2;
/// Vectors that vary less than this in all differ only by rounding.
constexpr double kVarianceFloor = 1e-6;
/// So many points of a panel stay in the first cache.
constexpr std::size_t kPointsPerBlock = 96;
constexpr double kAllButRounding = 1 - 1e-9;

double number_of(char byte) { return static_cast<std::int8_t>(byte); }

/// What gives the vector unit length.
double scale_of(std::string_view bytes) {
  std::int32_t squares = 0;
  for (const char byte : bytes)
    squares += static_cast<std::int8_t>(byte) * static_cast<std::int8_t>(byte);
  return squares == 0 ? 0 : 1 / std::sqrt(squares);
}

double trust_in(double class_weight) { return class_weight / (class_weight + kRowsAtCentre); }

template <class Number>
double dot(const std::vector<Number>& a, const std::vector<Number>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

std::vector<float> lane_of(const Panel& panel, std::size_t lane) {
  std::vector<float> vector(panel.size());
  for (std::size_t i = 0; i < panel.size(); ++i) vector[i] = panel[i][lane];
  return vector;
}

/// The `rows` of the sum of the outer products of the points' deviations from their `means`.
Panel sum_scatter(std::span<const Point> points, std::span<const double> means, Shard rows) {
  Panel scatter(rows.end);
  Panel own(kPointsPerBlock);
  std::vector<float> by_number(rows.end * kPointsPerBlock);
  for (const Shard block : cut_shards(points.size(), kPointsPerBlock)) {
    std::size_t count = 0;
    for (const Point& point : points.subspan(block.begin, block.size())) {
      if (point.weight == 0) continue;
      const double* const mean = &means[point.classes.back() * point.bytes.size()];
      const double scale = scale_of(point.bytes);
      for (std::size_t i = 0; i < rows.end; ++i) {
        const double deviation = scale * number_of(point.bytes[i]) - mean[i];
        by_number[i * kPointsPerBlock + count] = static_cast<float>(deviation);
        if (i >= rows.begin)
          own[count][i - rows.begin] = static_cast<float>(point.weight * deviation);
      }
      ++count;
    }
    for (std::size_t i = 0; i < rows.end; ++i) {
      const Lanes sums = dot_lanes({&by_number[i * kPointsPerBlock], count}, own.data());
      for (std::size_t lane = 0; lane < kLanes; ++lane) scatter[i][lane] += sums[lane];
    }
  }
  return scatter;
}

}  // namespace

ClassGaussians::ClassGaussians(std::span<const Point> points, std::size_t size, std::size_t classes,
                               std::span<const double> shrinkages, const Execution& execution)
    : size_(size), class_weights_(classes), centre_(size) {
  const std::vector<double> means = average(points);
  const std::vector<Shard> panels = cut_shards(size, kLanes);
  std::vector<Panel> scatter(panels.size());
  parallel_for(execution, "fitting the vectors", panels.size(), [&](std::size_t task, unsigned) {
    const std::size_t longest_first = panels.size() - 1 - task;
    scatter[longest_first] = sum_scatter(points, means, panels[longest_first]);
  });

  // The variance about the centre counts as one more row, since each class may have just one.
  double squares = 1 - dot(centre_, centre_);
  for (std::size_t i = 0; i < size; ++i) squares += scatter[i / kLanes][i][i % kLanes];
  const double variance = std::max(squares / (freedom_ + 1), kVarianceFloor) / size;
  std::vector<std::optional<Fit>> fits(shrinkages.size());
  parallel_for(execution, "fitting the vectors", fits.size(), [&](std::size_t fit, unsigned) {
    const double ridge = (shrinkages[fit] + size / std::max(all_weight_, 1.0)) * variance;
    fits[fit] = make_fit(Cholesky(scatter, static_cast<float>(ridge * freedom_)), means);
  });
  for (std::optional<Fit>& fit : fits) fits_.push_back(std::move(*fit));
}

/// Fills in the weights and the centre, and returns the mean of each class.
std::vector<double> ClassGaussians::average(std::span<const Point> points) {
  std::vector<double> means(class_weights_.size() * size_);
  std::vector<bool> is_last(class_weights_.size());
  for (const Point& point : points) {
    if (point.weight == 0) continue;
    const double scale = point.weight * scale_of(point.bytes);
    const auto add_to = [&](double* sums, double& weight) {
      for (const char byte : point.bytes) *sums++ += scale * number_of(byte);
      weight += point.weight;
    };
    add_to(centre_.data(), all_weight_);
    for (const std::uint32_t c : point.classes) add_to(&means[c * size_], class_weights_[c]);
    is_last[point.classes.back()] = true;
  }
  for (double& number : centre_) number = all_weight_ > 0 ? number / all_weight_ : 0;
  for (std::size_t i = 0; i < means.size(); ++i) {
    const double weight = class_weights_[i / size_];
    means[i] = weight > 0 ? means[i] / weight : centre_[i % size_];
  }
  freedom_ = std::max(all_weight_ - std::ranges::count(is_last, true), 1.0);
  return means;
}

ClassGaussians::Fit ClassGaussians::make_fit(Cholesky scatter,
                                             std::span<const double> means) const {
  Fit fit{std::move(scatter), {}, {}};
  for (const Shard classes : cut_shards(class_weights_.size(), kLanes)) {
    Panel& panel = fit.offsets.emplace_back(size_);
    for (std::size_t lane = 0; lane < classes.size(); ++lane) {
      const double* const mean = &means[(classes.begin + lane) * size_];
      for (std::size_t i = 0; i < size_; ++i)
        panel[i][lane] = static_cast<float>(mean[i] - centre_[i]);
    }
    fit.scatter.whiten(panel);
    for (std::size_t lane = 0; lane < classes.size(); ++lane) {
      const std::vector<float> offset = lane_of(panel, lane);
      fit.squares.push_back(dot(offset, offset));
    }
  }
  return fit;
}

Panel ClassGaussians::prepare(std::size_t fit, std::span<const std::string_view> vectors) const {
  Panel panel(size_);
  for (std::size_t lane = 0; lane < vectors.size(); ++lane) {
    const double scale = scale_of(vectors[lane]);
    for (std::size_t i = 0; i < vectors[lane].size(); ++i) {
      panel[i][lane] = static_cast<float>(scale * number_of(vectors[lane][i]) - centre_[i]);
    }
  }
  fits_[fit].scatter.whiten(panel);
  return panel;
}

void ClassGaussians::score_without(std::size_t index, const Panel& prepared, std::size_t lane,
                                   const Point& point, std::size_t lane_of_point,
                                   std::span<double> out) const {
  const Fit& fit = fits_[index];
  // Without the point, a mean of this weight moves away from it by that share of their distance.
  const auto push = [&](double weight) {
    return point.weight < weight * kAllButRounding ? point.weight / (weight - point.weight) : 0;
  };
  // All are whitened: p is the point, x the row's offset from the centre as it would be, and v the
  // point's deviation from its mean.
  const std::vector<float> p = lane_of(prepared, lane_of_point);
  const double centre_push = push(all_weight_);
  const std::uint32_t last = point.classes.back();
  std::vector<float> x = lane_of(prepared, lane);
  std::vector<float> v = lane_of(fit.offsets[last / kLanes], last % kLanes);
  double xp = 0, xv = 0, pp = 0, pv = 0, vv = 0;
  for (std::size_t i = 0; i < size_; ++i) {
    x[i] += static_cast<float>(centre_push) * p[i];
    v[i] = p[i] - v[i];
    xp += x[i] * p[i];
    xv += x[i] * v[i];
    pp += p[i] * p[i];
    pv += p[i] * v[i];
    vv += v[i] * v[i];
  }
  // The scatter loses `loss` times v v', so by Sherman and Morrison its inverse gains this much.
  const double loss = push(class_weights_[last]) * class_weights_[last];
  const double gain = loss / std::max(1 - loss * vv, kVarianceFloor);

  for (const Shard classes : cut_shards(out.size(), kLanes)) {
    const Lanes* const offsets = fit.offsets[classes.begin / kLanes].data();
    const Lanes mx = dot_lanes(x, offsets), mp = dot_lanes(p, offsets), mv = dot_lanes(v, offsets);
    for (std::size_t c = classes.begin, i = 0; c < classes.end; ++c, ++i) {
      const bool has_point = std::ranges::binary_search(point.classes, c);
      const double own_push = has_point ? push(class_weights_[c]) : 0;
      // The class's offset would be e = a m + b p, where m is what it is now.
      const double a = 1 + own_push;
      const double b = centre_push - own_push;
      const double ev = a * mv[i] + b * pv;
      const double ex = a * mx[i] + b * xp + gain * ev * xv;
      const double ee = a * a * fit.squares[c] + 2 * a * b * mp[i] + b * b * pp + gain * ev * ev;
      const double trust = trust_in(class_weights_[c] - (has_point ? point.weight : 0));
      out[c] = freedom_ * trust * (ex - trust * ee / 2);
    }
  }
}

void ClassGaussians::add_weights(std::size_t index, double share, std::span<float> weights) const {
  const Fit& fit = fits_[index];
  const std::size_t classes = class_weights_.size();
  for (std::size_t c = 0; c < classes; ++c) {
    std::vector<float> direction = lane_of(fit.offsets[c / kLanes], c % kLanes);
    fit.scatter.finish_solving(direction);
    const double trust = trust_in(class_weights_[c]);
    const double scale = share * freedom_ * trust;
    double midpoint = trust * fit.squares[c] / 2;
    for (std::size_t i = 0; i < size_; ++i) {
      weights[i * classes + c] += static_cast<float>(scale * direction[i]);
      midpoint += centre_[i] * direction[i];
    }
    weights[size_ * classes + c] -= static_cast<float>(scale * midpoint);
  }
}

}  // namespace bayesift
