#include "report/distributions.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/strings.hpp"

namespace bayesift::report {
namespace {

constexpr std::size_t kFewestRatings = 3;
constexpr std::size_t kMostRatings = 11;
/// A group of a model with more classes lists only the labels that matter in it.
constexpr std::size_t kMostAlwaysListed = 20;
constexpr double kLeastListedShare = 0.005;

/// The values of labels such as "4", "4.5" or "4 stars"; none unless all are like that.
std::vector<double> ratings_of(const Model& model) {
  const auto classes = model.classes();
  if (model.options().multi_label || classes.size() < kFewestRatings ||
      classes.size() > kMostRatings) {
    return {};
  }
  std::vector<double> ratings;
  for (const ClassInfo& info : classes) {
    const std::string_view label = info.label;
    double number = 0;
    const auto [end, error] = std::from_chars(label.data(), label.data() + label.size(), number);
    const std::string unit = fold_case(trim({end, label.data() + label.size()}));
    const bool is_rating = unit.empty() || unit == "star" || unit == "stars" || unit == "★";
    if (error != std::errc{} || !std::isfinite(number) || !is_rating) return {};
    ratings.push_back(number);
  }
  return ratings;
}

}  // namespace

Distributions::Distributions(std::size_t classes, const std::optional<Model>& model)
    : classes_(classes), ratings_(model ? ratings_of(*model) : std::vector<double>()) {}

Distribution Distributions::of(const LabelTally& tally, const Shares* shares, bool is_total) const {
  Distribution result = tally.distribution();
  std::vector<LabelShare>& labels = result.classes;
  if (!tally.has_text()) shares = nullptr;
  if (is_total || (shares != nullptr && classes_ <= kMostAlwaysListed)) {
    for (std::uint32_t c = 0; c < classes_; ++c) labels.push_back({c, 0, 0});
  } else if (shares != nullptr) {
    for (const std::uint32_t c : shares->classes) {
      if (shares->of(c).share >= kLeastListedShare) labels.push_back({c, 0, 0});
    }
  }
  // Of a label's two entries, the one with its count is first.
  std::ranges::stable_sort(labels, {}, &LabelShare::class_index);
  const auto are_alike = [](auto& a, auto& b) { return a.class_index == b.class_index; };
  labels.erase(std::unique(labels.begin(), labels.end(), are_alike), labels.end());
  if (shares != nullptr) {
    for (LabelShare& label : labels) label.estimate = shares->of(label.class_index);
  }

  if (ratings_.empty()) {
    std::ranges::stable_sort(labels, std::greater(), &LabelShare::rows);
    return result;
  }
  std::ranges::stable_sort(labels, {}, [&](auto& label) { return ratings_[label.class_index]; });
  double sum = 0;
  double rated = 0;
  for (const LabelShare& label : labels) {
    sum += label.best() * ratings_[label.class_index];
    rated += label.best();
  }
  if (rated > 0) result.mean = sum / rated;
  return result;
}

}  // namespace bayesift::report
