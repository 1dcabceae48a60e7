#pragma once

#include <cstdint>

#include "bayesift/execution.hpp"
#include "bayesift/model.hpp"

namespace bayesift {

struct CompactOptions {
  /// The most bytes that the saved model may take.
  std::uint64_t size = 1'000'000;
  /// Allows features that only one row had, which may give that row away.
  bool keep_rare = false;
};

/// A model for shipping: the most useful features of `model` with small weights, and no counts.
/// Throws UsageError if the size is too small to hold any.
Model compact(const Model& model, const CompactOptions& options, const Execution& execution = {});

}  // namespace bayesift
