#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "count/counts.hpp"
#include "model/feature_index.hpp"
#include "model/weight_packer.hpp"

namespace bayesift {

/// The scored features of one kind (words, phrases of one length, or character grams), numbered
/// from 0 and laid out for random access.
struct Family {
  Buffer<Key> keys;
  /// Counts, with each feature's total.
  FeatureRows rows;
  /// A feature with a lower total is not in the vocabulary. Only grams are listed all the same.
  double floor = 0;
  /// The size of the vocabulary, and the sum of its counts for each class.
  std::size_t vocabulary = 0;
  std::vector<double> class_totals;
  /// From the key of each feature in the vocabulary to its number.
  IndexBuilder index;
};

/// The families of a model: words, each length of phrase, then grams if the kind has them.
struct Families {
  std::vector<Family> all;
  unsigned longest_phrase = 1;

  /// The gram numbers of word `w` are `grams[gram_starts[w]]` up to `grams[gram_starts[w + 1]]`.
  Buffer<std::uint32_t> grams;
  Buffer<std::size_t> gram_starts;

  std::span<const std::uint32_t> grams_of(std::size_t word) const {
    return {grams.data() + gram_starts[word], grams.data() + gram_starts[word + 1]};
  }
};

Families list_families(const Counts& counts, const Options& options, const Execution& execution);

/// Makes the weights that `families` now hold, packed as `packed`, ready for a model file.
std::vector<FamilyWeights> attach_indexes(Families families, std::vector<PackedWeights> packed,
                                          const Execution& execution);

}  // namespace bayesift
