#include "eval/confidence.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace bayesift {
namespace {

constexpr int kBins = 15;
constexpr std::uint64_t kCurveSteps = 20;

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
  for (double level = highest(); level >= 0; level = highest()) {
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

}  // namespace

void describe_confidence(Confidences& confidences, std::optional<double> target_precision,
                         Evaluation& evaluation) {
  std::ranges::sort(confidences.right, std::greater());
  std::ranges::sort(confidences.wrong, std::greater());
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

}  // namespace bayesift
