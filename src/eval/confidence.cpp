#include "eval/confidence.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

namespace bayesift {
namespace {

constexpr int kBins = 15;
constexpr std::uint64_t kCurveSteps = 20;
constexpr std::uint64_t kRecallSteps = 100;

std::vector<ReliabilityBin> reliability_bins(const Confidences& confidences) {
  std::vector<ReliabilityBin> bins(kBins);
  const auto count = [&](double confidence, bool right) {
    const int index = static_cast<int>(std::ceil(confidence * kBins)) - 1;
    ReliabilityBin& bin = bins[std::clamp(index, 0, kBins - 1)];
    bin.rows += 1;
    bin.confidence += confidence;
    bin.accuracy += right ? 1 : 0;
  };
  for (const double confidence : confidences.right) count(confidence, true);
  for (const double confidence : confidences.wrong) count(confidence, false);
  for (int index = 0; index < kBins; ++index) {
    ReliabilityBin& bin = bins[index];
    bin.low = static_cast<double>(index) / kBins;
    bin.high = static_cast<double>(index + 1) / kBins;
    if (bin.rows == 0) continue;
    bin.confidence /= static_cast<double>(bin.rows);
    bin.accuracy /= static_cast<double>(bin.rows);
  }
  return bins;
}

/// A place between two confidences, with the rows above it.
struct Cut {
  double lowest_kept = 0;
  /// Negative if every row is kept.
  double highest_dropped = -1;
  std::uint64_t rows = 0;
  std::uint64_t right = 0;

  double accuracy() const { return static_cast<double>(right) / static_cast<double>(rows); }
};

/// Visits each cut of confidences in descending order, the one that keeps fewest rows first.
template <class Visit>
void for_each_cut(const Confidences& confidences, Visit visit) {
  std::size_t right = 0;
  std::size_t wrong = 0;
  const auto at = [](const std::vector<double>& values, std::size_t index) {
    return index < values.size() ? values[index] : -1;
  };
  const auto highest = [&] {
    return std::max(at(confidences.right, right), at(confidences.wrong, wrong));
  };
  while (highest() >= 0) {
    const double level = highest();
    while (at(confidences.right, right) == level) ++right;
    while (at(confidences.wrong, wrong) == level) ++wrong;
    visit(Cut{level, highest(), right + wrong, right});
  }
}

/// A number with few digits, for a person to type, that makes the cut.
double threshold_for(const Cut& cut) {
  if (cut.highest_dropped < 0) return 0;
  double scale = 100;
  for (int digits = 2; digits <= std::numeric_limits<double>::digits10; ++digits, scale *= 10) {
    const double rounded = std::floor(cut.lowest_kept * scale) / scale;
    if (rounded > cut.highest_dropped && rounded <= cut.lowest_kept) return rounded;
  }
  return cut.lowest_kept;
}

void sort(Confidences& confidences) {
  std::ranges::sort(confidences.right, std::greater());
  std::ranges::sort(confidences.wrong, std::greater());
}

}  // namespace

void describe_confidence(Confidences& confidences, std::optional<double> target_precision,
                         Evaluation& evaluation) {
  sort(confidences);
  const std::uint64_t rows = confidences.right.size() + confidences.wrong.size();
  const auto share = [&](std::uint64_t part) {
    return static_cast<double>(part) / static_cast<double>(rows);
  };

  evaluation.reliability = reliability_bins(confidences);
  for (const ReliabilityBin& bin : evaluation.reliability) {
    evaluation.calibration_error += share(bin.rows) * std::abs(bin.accuracy - bin.confidence);
  }

  const auto describe = [&](const Cut& cut) {
    return Threshold{threshold_for(cut), cut.rows, share(cut.rows), cut.accuracy()};
  };
  std::optional<Cut> target;
  std::uint64_t steps_done = 0;
  for_each_cut(confidences, [&](const Cut& cut) {
    if (target_precision && cut.accuracy() >= *target_precision) target = cut;
    const std::uint64_t steps = cut.rows * kCurveSteps / rows;
    if (steps > steps_done) evaluation.curve.push_back(describe(cut));
    steps_done = steps;
  });
  std::ranges::reverse(evaluation.curve);
  if (target) evaluation.target = describe(*target);
}

std::vector<CurvePoint> LabelCurve::landmarks() const {
  std::vector<CurvePoint> few;
  for (const double recall : {0.1, 0.25, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95}) {
    const auto point = std::ranges::lower_bound(points, recall, {}, &CurvePoint::recall);
    if (point != points.end() && (few.empty() || few.back().rows != point->rows))
      few.push_back(*point);
  }
  return few;
}

void describe_label(Confidences& probabilities, const EvaluateOptions& options, LabelCurve& curve) {
  sort(probabilities);
  const auto recall = [&](const Cut& cut) {
    return static_cast<double>(cut.right) / static_cast<double>(curve.support);
  };
  const auto describe = [&](const Cut& cut) {
    return CurvePoint{threshold_for(cut), cut.rows, cut.accuracy(), recall(cut)};
  };
  // What to make as large as can be, or 0 for a cut that misses the target.
  const auto merit = [&](const Cut& cut) {
    if (options.target_recall) return recall(cut) >= *options.target_recall ? cut.accuracy() : 0;
    if (options.target_precision)
      return cut.accuracy() >= *options.target_precision ? recall(cut) : 0;
    return static_cast<double>(cut.right) / static_cast<double>(cut.rows + curve.support);
  };
  std::optional<Cut> best;
  std::uint64_t steps_done = 0;
  for_each_cut(probabilities, [&](const Cut& cut) {
    if (merit(cut) > (best ? merit(*best) : 0)) best = cut;
    const std::uint64_t steps = cut.right * kRecallSteps / curve.support;
    if (steps > std::exchange(steps_done, steps)) curve.points.push_back(describe(cut));
  });
  if (best) curve.target = describe(*best);
}

}  // namespace bayesift
