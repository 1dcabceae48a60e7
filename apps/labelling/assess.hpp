#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bayesift/execution.hpp"
#include "labelling/work.hpp"

namespace bayesift::labelling {

/// How many of some tested rows were right, with Wilson's 95% interval.
struct Proportion {
  Proportion(double right_share, std::uint64_t tested);

  double share;
  std::uint64_t rows;
  double low;
  double high;
};

/// What the later half of the labels did for the model.
struct Trend {
  /// The change in accuracy.
  double gain;
  /// The share of the file's rows whose likeliest label changed.
  double changed;
  bool more_will_help;
};

struct LabelRecall {
  std::string label;
  Proportion recall;
  /// That of the tested rows which have the label. It owes nothing to the model.
  Proportion share;
};

/// How well the final model does, by rows that the models which judged them had not learned from.
struct Assessment {
  /// Whether the rows are those that the file had labels for, which may be unlike its others. If
  /// not, they are Work::sample.
  bool is_on_file_labels;
  /// With several labels a row, how often the likeliest is one of the row's.
  Proportion accuracy;
  /// That of always giving the commonest label.
  double baseline;
  /// For each label that a tested row has.
  std::vector<LabelRecall> labels = {};
  std::optional<Trend> trend = {};
};

inline constexpr std::size_t kFewestRowsToAssess = 15;

/// None until there are that many rows to test, and models to test them.
std::optional<Assessment> assess(const Work& work, const Execution& execution);

/// Why the final model cannot estimate true shares, or nothing if it can: an estimate takes the
/// model's rows for a fair sample, which chosen rows are not. `with_sample` adds the shares that
/// Work::sample shows.
std::string caution_on_shares(const Work& work, bool with_sample);

}  // namespace bayesift::labelling
