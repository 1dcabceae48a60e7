#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "count/class_tally.hpp"
#include "train/row_sample.hpp"

namespace bayesift {

/// A sampled row, placed among a model's classes.
struct TuningRow {
  const SampledRow* sampled;
  std::uint64_t hash;
  /// Ascending; the class of all rows too, if there is one.
  std::vector<std::uint32_t> classes;
};

/// The rows of `sample`, in hash order, but for those with a label that is not among `classes`.
std::vector<TuningRow> place_rows(std::span<const SampledRow> sample, const ClassTallies& classes,
                                  const Options& options);

}  // namespace bayesift
