#pragma once

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bayesift/predictions.hpp"

namespace bayesift::python {

/// Each label with its threshold, as Python passes them.
using Thresholds = std::vector<std::pair<std::string, double>>;

inline PredictOptions predict_options(std::optional<double> min_confidence,
                                      const Thresholds& thresholds) {
  PredictOptions options{.min_confidence = min_confidence};
  for (const auto& [label, least] : thresholds) options.thresholds.push_back({label, least});
  return options;
}

}  // namespace bayesift::python
