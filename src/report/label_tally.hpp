#pragma once

#include <cstdint>
#include <vector>

#include "bayesift/summary.hpp"
#include "eval/likelihood_tally.hpp"

namespace bayesift::report {

/// What the predictions for some rows add up to. It keeps only the classes that occur, so that
/// memory is not groups times classes.
class LabelTally {
 public:
  /// A row's weight as `add` takes it. Throws DataError above Summarizer::kMaxWeight.
  static std::uint64_t units_of(double weight);

  void add(const Prediction& prediction, std::uint64_t weight);
  void add(const LabelTally& other);

  /// Lists the labels that were given, by index, without estimates.
  Distribution distribution() const;

  // These are of the rows with text, by weight.
  bool has_text() const { return weight_ != 0; }
  /// How many rows of equal weight would tell as much (Kish's effective sample size).
  double effective_rows() const;
  /// The share in which the model knows nothing.
  double unknown() const { return share_of(unknown_weight_); }
  double mean_known() const;
  double mean_confidence() const;

 private:
  struct Given {
    std::uint32_t class_index;
    std::uint64_t rows = 0;
    ExactSum weight = 0;
  };

  Given& given(std::uint32_t class_index);
  double share_of(ExactSum weight) const;

  std::uint64_t rows_ = 0;
  std::uint64_t blank_ = 0;
  std::uint64_t unsure_ = 0;
  ExactSum weight_ = 0;
  ExactSum squared_weight_ = 0;
  ExactSum unsure_weight_ = 0;
  ExactSum unknown_weight_ = 0;
  ExactSum known_ = 0;
  ExactSum confidence_ = 0;
  /// The classes are sorted by their index.
  std::vector<Given> classes_;
};

}  // namespace bayesift::report
