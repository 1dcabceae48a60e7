#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bayesift/evaluate.hpp"
#include "eval/confidence.hpp"

namespace bayesift {

struct ClassOutcomes {
  /// A model's spelling if any has the class, and of several the first in byte order.
  std::string label;
  bool spelt_by_model = false;
  std::uint64_t support = 0;
  std::uint64_t predicted = 0;
  std::uint64_t right = 0;
  std::uint64_t unknown = 0;
};

/// What tested rows add up to. All its sums are of integers, so their order does not matter.
class Tally {
 public:
  /// The number in this tally of the class with `key`, which is added if it is new.
  std::uint32_t class_number(const std::string& key, std::string_view label, bool spelt_by_model);
  ClassOutcomes& operator[](std::uint32_t number) { return classes_[number]; }

  void count_pair(std::uint32_t actual, std::uint32_t predicted) { ++cells_[{actual, predicted}]; }
  /// `exact` is whether the row was given just its labels, `right` whether the likeliest is one.
  void count_row(bool exact, bool right, double confidence, double loss);
  /// `probability` is that of the label whose curve is wanted.
  void count_for_label(bool has_label, double probability) {
    (has_label ? for_label_.right : for_label_.wrong).push_back(probability);
  }

  void merge(const Tally& other);
  /// Everything but the mistakes. `label_key` is the class key of EvaluateOptions::for_label.
  /// Throws DataError without rows, or without any of that label.
  Evaluation evaluation(const EvaluateOptions& options, const std::string& label_key);

 private:
  std::map<std::string, std::uint32_t> numbers_;
  std::vector<ClassOutcomes> classes_;
  boost::unordered_flat_map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> cells_;
  Confidences confidences_;
  Confidences for_label_;
  std::uint64_t exact_ = 0;
  unsigned __int128 loss_units_ = 0;
};

}  // namespace bayesift
