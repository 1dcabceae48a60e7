#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "bayesift/predictions.hpp"

/// These turn the evidence of an Explanation into what a front end shows of it.
namespace bayesift {

/// A run of a text's bytes, the end excluded, in which the evidence is equally strong.
struct Highlight {
  std::size_t begin;
  std::size_t end;
  /// The level goes from -3, strongly against the prediction, to 3, strongly for it. It is relative
  /// to the strongest word of the text, and a run of level 0 is not to be marked.
  int level;
};

/// Cuts `text` into runs, in order and without gaps. A word has its own weight plus its share of
/// the phrases that it is in. If the text is longer than `most_bytes`, the runs cover only the
/// passage with the most evidence.
std::vector<Highlight> highlights(std::string_view text, std::span<const Evidence> evidence,
                                  std::size_t most_bytes = SIZE_MAX);

/// What one feature weighs in all the places where it occurs.
struct FeatureWeight {
  std::string_view feature;
  double weight;
  std::size_t times;
};

/// Returns each feature of `evidence` once, from the most for the prediction to the most against
/// it. The result points into `evidence`.
std::vector<FeatureWeight> feature_weights(std::span<const Evidence> evidence);

}  // namespace bayesift
