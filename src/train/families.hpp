#pragma once

#include <span>
#include <vector>

#include "count/counts.hpp"
#include "model/feature_index.hpp"
#include "model/weight_packer.hpp"
#include "train/feature_filter.hpp"

namespace bayesift {

/// The scored features of one sort (words, phrases of one length, or character grams), laid out
/// for random access.
struct Family {
  /// The count vectors. Most features have the same counts as many others, get the same weights,
  /// and so share a vector, unless their grams or an SVM are to tell them apart.
  SparseVectors counts;
  /// How many features of the vocabulary have each vector.
  Buffer<std::uint32_t> multiplicity;
  /// A feature with a lower total is not in the vocabulary. Only grams have a vector all the same.
  double floor = 0;
  /// The size of the vocabulary, and the sum of its counts for each class.
  std::size_t vocabulary = 0;
  std::vector<double> class_totals;
  /// From the key of each feature in the vocabulary to its vector.
  IndexBuilder index;
  /// The key and vector of each feature that the SVM is to weigh, if there is one.
  Buffer<IndexEntry> svm_features;
};

/// The families of a model: words, each length of phrase, then grams if the kind has them.
struct Families {
  static constexpr std::uint32_t kNoVector = UINT32_MAX;

  std::vector<Family> all;
  unsigned longest_phrase = 1;

  /// The key of the word with each vector, if the kind has grams.
  Buffer<Key> word_keys;
  /// The grams of the word with vector `w` have the vectors `grams[gram_starts[w]]` and on.
  Buffer<std::uint32_t> grams;
  Buffer<std::size_t> gram_starts;

  std::vector<FeatureIndex> indexes() const {
    std::vector<FeatureIndex> indexes(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) indexes[i] = all[i].index.index();
    return indexes;
  }

  /// The count vector of each of `words`, or kNoVector if it is not in the vocabulary.
  Buffer<std::uint32_t> vectors_of(std::span<const Key> words) const;

  std::span<const std::uint32_t> grams_of(std::size_t word) const {
    return {grams.data() + gram_starts[word], grams.data() + gram_starts[word + 1]};
  }
};

Families list_families(const CountTable& table, Extent extent, const Options& options,
                       const Execution& execution);

/// Gives each family's `packed` weights the index of that family.
std::vector<FamilyWeights> attach_indexes(Families families, std::vector<PackedWeights> packed,
                                          const Execution& execution);

}  // namespace bayesift
