#include "model/column_model.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "bayesift/spelling.hpp"

namespace bayesift {
namespace {

constexpr double kVarianceFloorShare = 1e-9;
constexpr double kDegreesOfFreedom = 4;
/// Keeps sums over many columns finite.
constexpr double kLargestSquare = 1e290;

double plain_variance(const ClassTallies& classes, std::size_t column, bool multi_label) {
  if (multi_label) return classes.rbegin()->second.numbers[column].unweighted.variance();
  Moments all;
  for (const auto& [key, tally] : classes) all.add(tally.numbers[column].unweighted);
  return all.variance();
}

}  // namespace

ColumnModel::ColumnModel(const ClassTallies& classes, const Options& options, const Schema& schema)
    : robust_(tunes_itself(options.kind)),
      multi_label_(options.multi_label),
      alpha_(smoothing_of(options) * (robust_ ? usual_row_weight(classes) : 1)) {
  const ClassTally all = all_rows(classes);
  mean_row_weight_ = all.weight / static_cast<double>(all.rows);

  std::vector<double> variances;
  for (std::size_t column = 0; column < schema.numeric.size(); ++column) {
    variances.push_back(plain_variance(classes, column, multi_label_));
  }
  const double largest = variances.empty() ? 0 : std::ranges::max(variances);
  for (std::size_t column = 0; column < variances.size(); ++column) {
    const double scale = robust_ ? variances[column] : largest;
    add_numeric(classes, column, kVarianceFloorShare * (scale > 1e-290 ? scale : 1));
  }
  for (std::size_t column = 0; column < schema.category.size(); ++column)
    add_category(classes, column);
}

void ColumnModel::add_numeric(const ClassTallies& classes, std::size_t column,
                              double variance_floor) {
  Numeric& numeric = numeric_.emplace_back(Numeric{{}, {}, variance_floor, {}});
  for (const auto& [key, tally] : classes) {
    numeric.by_class.push_back(tally.numbers[column].weighted);
    numeric.overall.add(numeric.by_class.back());
  }
  if (multi_label_) numeric.overall = numeric.by_class.back();
  for (const Moments& own : numeric.by_class) {
    numeric.curves.push_back(curve_of(own, numeric.overall, variance_floor));
  }
}

void ColumnModel::add_category(const ClassTallies& classes, std::size_t column) {
  Category& category = category_.emplace_back();
  category.totals.resize(classes.size());
  for (auto& [value, counts] : category_counts(classes, column)) {
    for (const auto [class_index, count] : counts) category.totals[class_index] += count;
    category.values[value].counts = std::move(counts);
  }
  for (const double total : category.totals) {
    category.unseen.push_back(log_likelihood(category, 0, total));
  }
  for (auto& [name, value] : category.values) {
    for (const auto [class_index, count] : value.counts) {
      value.log_likelihoods.push_back(
          log_likelihood(category, count, category.totals[class_index]));
    }
  }
}

double ColumnModel::log_likelihood(const Category& column, double count, double total) const {
  return std::log((count + alpha_) / (total + alpha_ * column.values.size()));
}

ColumnModel::Curve ColumnModel::curve_of(Moments own, const Moments& overall,
                                         double variance_floor) const {
  if (robust_ || own.weight <= 0) {
    own.add({mean_row_weight_, overall.mean, mean_row_weight_ * overall.variance()});
  }
  const double variance = own.variance() + variance_floor;
  return {own.mean, 1 / variance, -0.5 * std::log(variance)};
}

bool ColumnModel::score(std::size_t column, const Rows& row, const Removal& removal,
                        std::span<double> out) const {
  const std::size_t category = column - numeric_.size();
  const bool scored = column < numeric_.size()
                          ? score(numeric_[column], row.numbers[column], removal, out)
                          : score(category_[category], row.categories[category], removal, out);
  if (!scored) return false;
  const double largest = std::ranges::max(out);
  for (double& each : out) each -= largest;
  return true;
}

bool ColumnModel::score(const Numeric& column, double value, const Removal& removal,
                        std::span<double> out) const {
  if (std::isnan(value)) return false;
  const auto without_row = [&](Moments moments, double weight) {
    if (weight != 0) moments.add({weight, value}, -1);
    return moments;
  };
  const Moments overall = without_row(column.overall, removal.weight);
  for (std::uint32_t c = 0; c < out.size(); ++c) {
    const Curve curve = removal.weight == 0
                            ? column.curves[c]
                            : curve_of(without_row(column.by_class[c], removal.weight_in(c)),
                                       overall, column.variance_floor);
    const double distance = value - curve.mean;
    const double square = std::min(distance * distance * curve.precision, kLargestSquare);
    const double fall =
        robust_ ? (kDegreesOfFreedom + 1) * std::log1p(square / kDegreesOfFreedom) : square;
    out[c] = curve.log_height - 0.5 * fall;
  }
  return true;
}

bool ColumnModel::score(const Category& column, std::string_view value, const Removal& removal,
                        std::span<double> out) const {
  std::string room;
  const auto found = column.values.find(spelled(value, room));
  if (found == column.values.end()) return false;
  const auto& [counts, log_likelihoods] = found->second;
  for (std::size_t c = 0; c < out.size(); ++c) out[c] = column.unseen[c];
  if (removal.weight == 0) {
    for (std::size_t at = 0; at < counts.size(); ++at)
      out[counts[at].class_index] = log_likelihoods[at];
    return true;
  }
  bool is_left = false;
  for (auto [class_index, count] : counts) {
    const double removed = removal.weight_in(class_index);
    count = std::max(count - removed, 0.0);
    is_left |= count > removed * kRoundingShare;
    const double total = std::max(column.totals[class_index] - removed, 0.0);
    out[class_index] = log_likelihood(column, count, total);
  }
  return is_left;
}

}  // namespace bayesift
