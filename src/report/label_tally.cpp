#include "report/label_tally.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "bayesift/errors.hpp"

namespace bayesift::report {
namespace {

constexpr double kUnitsPerWeight = 0x1p32;
constexpr double kUnitsPerShare = 0x1p24;
/// The square of a weight drops so many bits, to leave room for the sum of many.
constexpr int kDroppedBits = 24;

ExactSum times(std::uint64_t weight, double share) {
  return ExactSum{weight} * static_cast<std::uint32_t>(share * kUnitsPerShare);
}

}  // namespace

std::uint64_t LabelTally::units_of(double weight) {
  if (weight >= 0 && weight <= Summarizer::kMaxWeight) {
    return static_cast<std::int64_t>(weight * kUnitsPerWeight);
  }
  throw DataError(fmt::format("a summary takes weights from 0 to {:g}, not {:g}. Scale them all.",
                              Summarizer::kMaxWeight, weight));
}

LabelTally::Given& LabelTally::given(std::uint32_t class_index) {
  const auto place = std::ranges::lower_bound(classes_, class_index, {}, &Given::class_index);
  if (place != classes_.end() && place->class_index == class_index) return *place;
  return *classes_.insert(place, {class_index});
}

void LabelTally::add(const Prediction& prediction, std::uint64_t weight) {
  ++rows_;
  if (prediction.blank) {
    ++blank_;
    return;
  }
  weight_ += weight;
  squared_weight_ += ExactSum{weight} * weight >> kDroppedBits;
  known_ += times(weight, prediction.known);
  confidence_ += times(weight, prediction.ranked[0].probability);
  if (prediction.likelihoods.empty()) unknown_weight_ += weight;
  if (prediction.chosen.empty()) {
    ++unsure_;
    unsure_weight_ += weight;
  }
  for (const Guess& guess : prediction.chosen) {
    Given& label = given(guess.class_index);
    ++label.rows;
    label.weight += weight;
  }
}

void LabelTally::add(const LabelTally& other) {
  rows_ += other.rows_;
  blank_ += other.blank_;
  unsure_ += other.unsure_;
  weight_ += other.weight_;
  squared_weight_ += other.squared_weight_;
  unsure_weight_ += other.unsure_weight_;
  unknown_weight_ += other.unknown_weight_;
  known_ += other.known_;
  confidence_ += other.confidence_;
  for (const Given& more : other.classes_) {
    Given& label = given(more.class_index);
    label.rows += more.rows;
    label.weight += more.weight;
  }
}

double LabelTally::share_of(ExactSum weight) const {
  return has_text() ? static_cast<double>(weight) / static_cast<double>(weight_) : 0;
}

Distribution LabelTally::distribution() const {
  Distribution result{rows_, unsure_, {}, blank_, share_of(unsure_weight_)};
  for (const Given& label : classes_) {
    result.classes.push_back({label.class_index, label.rows, share_of(label.weight)});
  }
  return result;
}

double LabelTally::effective_rows() const {
  if (!has_text()) return 0;
  const auto weight = static_cast<double>(weight_);
  const double squares = std::ldexp(static_cast<double>(squared_weight_), kDroppedBits);
  return std::min(weight * weight / std::max(squares, 1.0), static_cast<double>(rows_ - blank_));
}

double LabelTally::mean_known() const { return share_of(known_) / kUnitsPerShare; }
double LabelTally::mean_confidence() const { return share_of(confidence_) / kUnitsPerShare; }

}  // namespace bayesift::report
