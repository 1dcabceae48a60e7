#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "bayesift/model.hpp"
#include "bayesift/summary.hpp"
#include "eval/shares.hpp"
#include "report/label_tally.hpp"

namespace bayesift::report {

/// Puts counts and estimates together, with the labels in their order.
class Distributions {
 public:
  /// Without a model the labels are not known to be ratings.
  Distributions(std::size_t classes, const std::optional<Model>& model);

  /// `shares` is null if there are no estimates. A total lists every class.
  Distribution of(const LabelTally& tally, const Shares* shares, bool is_total) const;

 private:
  std::size_t classes_;
  /// The number in each class's label, if they are ratings.
  std::vector<double> ratings_;
};

}  // namespace bayesift::report
