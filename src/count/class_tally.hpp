#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "base/string_map.hpp"
#include "bayesift/class_count.hpp"
#include "bayesift/options.hpp"
#include "bayesift/rows.hpp"
#include "count/labels.hpp"

namespace bayesift {

/// What is left of a sum of real weights after the same weights are taken out, at most, as a share.
inline constexpr double kRoundingShare = 1e-11;

/// The weighted mean and spread of some numbers.
struct Moments {
  double weight = 0;
  double mean = 0;
  double squared_deviations = 0;

  /// Adds `other`, or takes it out if `sign` is -1.
  void add(const Moments& other, double sign = 1);
  double variance() const { return weight > 0 ? squared_deviations / weight : 0; }
};

struct NumericTally {
  Moments weighted;
  /// These set the variance floor, as in scikit-learn.
  Moments unweighted;
};

using Histogram = std::map<std::string, double, std::less<>>;

/// A histogram in no order, which is quick enough to add every cell of a column to.
using ValueWeights = StringMap<double>;

/// All that is counted of a class besides its words and phrases.
struct ClassTally {
  std::uint64_t rows = 0;
  double weight = 0;
  double squared_weights = 0;
  Histogram spellings;
  std::vector<NumericTally> numbers;
  std::vector<ValueWeights> categories;

  /// The commonest spelling; of equally common ones, the first in byte order.
  const std::string& label() const;

  /// A weight that no row of the class exceeds; if all weigh the same, that weight.
  double heaviest_row() const;

  /// Counts the `copies` of a row with these `cells`, but not its label's spelling.
  void add_row(const Rows& cells, double row_weight, std::uint64_t copies = 1);
  /// Adds `other`, or takes it out if `sign` is -1. Throws DataError below zero.
  void add(const ClassTally& other, double sign = 1);
};

/// The tallies by class_key. Their order is that of the class indices.
using ClassTallies = std::map<std::string, ClassTally, std::less<>>;

/// With several labels a row, every row is also counted under this key, which sorts last. A label
/// is then scored against that class of all rows.
inline constexpr std::string_view kAllRowsKey = "\xFF";

/// A feature's count in all rows.
inline double total_of(std::span<const ClassCount> counts, bool multi_label) {
  if (multi_label) return counts.empty() ? 0 : counts.back().count;
  double total = 0;
  for (const ClassCount& entry : counts) total += entry.count;
  return total;
}

/// The total of all rows, given a number for every class.
inline double sum_of_classes(std::span<const double> by_class, bool multi_label) {
  return multi_label ? by_class.back() : std::accumulate(by_class.begin(), by_class.end(), 0.0);
}

/// The classes that a label cell names, as their keys and spellings.
std::map<std::string, std::string_view> classes_of_cell(std::string_view cell,
                                                        const Options& options);

/// The indices of the classes that a label cell names, ascending, given the keys of all classes.
/// There are none if one of its classes is not among them.
std::vector<std::uint32_t> class_indices(std::string_view cell,
                                         std::span<const std::string_view> keys,
                                         const Options& options);

/// The rows that have one label cell.
struct LabelTally {
  std::string cell;
  ClassTally tally;
};

/// Adds the rows of `label` to each class that its cell names.
void add_label(const LabelTally& label, const Options& options, ClassTallies& classes);

/// Views of the keys of `classes`, by class index.
std::vector<std::string_view> keys_of(const ClassTallies& classes);

/// The rows and weight of all classes together.
ClassTally all_rows(const ClassTallies& classes);

/// The share of the weight that the commonest label has.
double largest_share(const ClassTallies& classes);

double mean_row_weight(const ClassTallies& classes);

/// What the kinds that tune themselves measure smoothing in, so that the scale of the weights does
/// not matter: the power of two nearest the mean weight, which leaving out a row seldom changes.
double usual_row_weight(const ClassTallies& classes);

/// The counts of each value of a category column. The values are views into `classes`.
std::map<std::string_view, std::vector<ClassCount>> category_counts(const ClassTallies& classes,
                                                                    std::size_t column);

[[noreturn]] void throw_not_counted(std::string_view what);

void write_histogram(const Histogram& histogram, ByteWriter& out);
Histogram read_histogram(ByteReader& in);
void write_tallies(const ClassTallies& tallies, ByteWriter& out);
ClassTallies read_tallies(ByteReader& in, const Schema& schema);

}  // namespace bayesift
