#pragma once

#include <array>
#include <span>
#include <vector>

#include "model/feature_finder.hpp"
#include "model/model_parts.hpp"

namespace bayesift {

/// Decides which features may be shipped. Unless rare ones are allowed, the counts must prove that
/// several rows had the feature: one row can reach a high count by repeating it, or by its weight.
class PrivacyFilter {
 public:
  PrivacyFilter(const Description& model, bool keep_rare);

  bool allows(std::span<const ClassCount> counts, bool counted_once_a_row) const;

 private:
  bool keep_rare_;
  bool multi_label_;
  std::vector<double> heaviest_rows_;
};

/// A scored feature of a full model.
struct Candidate {
  /// The words are followed by zeros, so that array order is record order.
  std::array<WordNumber, kLongestPhrase> words;
  unsigned length;
  /// What the index of its family holds for it.
  std::uint32_t value;
  float total;
  /// What leaving it out would cost: its squared weights, in every row that has it.
  float use;
  /// Whether it is of the side family.
  bool is_side = false;
};

/// Reads features' weights back from a model, through the scoring kernel. One for each thread.
class WeightReader {
 public:
  /// The words of features are numbers in `words`, which must outlive the reader.
  WeightReader(const ModelParts& model, const WordList& words);

  /// The weights by class, shifted so that most are near 0. They are valid until the next call.
  std::span<const double> read(const Candidate& feature);

 private:
  std::span<const FamilyWeights> families_;
  const FamilyWeights* side_;
  Grams grams_;
  const WordList& words_;
  FeatureFinder finder_;
  std::vector<double> sums_;
};

struct Ranking {
  /// What the words of the features are numbers in.
  WordList words;
  /// The most useful feature comes first.
  Buffer<Candidate> features;
  /// Their places in that list, in record order.
  Buffer<std::uint32_t> record_order;
};

/// Up to `most` of the scored features that may be shipped.
Ranking rank_features(const ModelParts& model, const CountTable& table,
                      const PrivacyFilter& privacy, std::size_t most, const Execution& execution);

}  // namespace bayesift
