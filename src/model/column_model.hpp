#pragma once

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "bayesift/model.hpp"
#include "count/class_tally.hpp"

namespace bayesift {

/// Some rows that are to be taken out of the counts, so that one of them can be scored as new.
struct Removal {
  /// Their weight in each class that they have, by ascending class.
  std::span<const ClassCount> classes = {};
  double weight = 0;

  double weight_in(std::uint32_t class_index) const {
    const auto own = std::ranges::lower_bound(classes, class_index, {}, &ClassCount::class_index);
    return own != classes.end() && own->class_index == class_index ? own->count : 0;
  }
};

/// Scores numeric and category columns. Columns are numbered through the numeric ones first.
class ColumnModel {
 public:
  /// `classes` must outlive the model.
  ColumnModel(const ClassTallies& classes, const Options& options, const Schema& schema);

  std::size_t size() const { return numeric_.size() + category_.size(); }

  /// Writes, for each class, the log-likelihood of the cell of the single `row`, less the largest.
  /// Returns false instead if the cell is missing or its value was never seen.
  bool score(std::size_t column, const Rows& row, const Removal& removal,
             std::span<double> out) const;

 private:
  struct Curve {
    double mean;
    double precision;
    double log_height;
  };
  struct Numeric {
    std::vector<Moments> by_class;
    Moments overall;
    double variance_floor;
    std::vector<Curve> curves;
  };
  struct Value {
    std::vector<ClassCount> counts;
    /// There is one for each of `counts`.
    std::vector<double> log_likelihoods;
  };
  struct Category {
    boost::unordered_flat_map<std::string_view, Value> values;
    std::vector<double> totals;
    /// The log-likelihood of a value that the class never had.
    std::vector<double> unseen;
  };

  void add_numeric(const ClassTallies& classes, std::size_t column, double variance_floor);
  void add_category(const ClassTallies& classes, std::size_t column);
  double log_likelihood(const Category& column, double count, double total) const;
  Curve curve_of(Moments own, const Moments& overall, double variance_floor) const;
  bool score(const Numeric& column, double value, const Removal& removal,
             std::span<double> out) const;
  bool score(const Category& column, std::string_view value, const Removal& removal,
             std::span<double> out) const;

  /// The kinds that tune themselves get curves that outliers and small classes cannot upset.
  bool robust_;
  bool multi_label_;
  double alpha_;
  double mean_row_weight_ = 1;
  std::vector<Numeric> numeric_;
  std::vector<Category> category_;
};

/// The smoothing that `options` ask for. 0 is taken as the limit of ever less smoothing, so that no
/// score is infinite.
inline double smoothing_of(const Options& options) { return std::max(options.alpha, 1e-30); }

}  // namespace bayesift
