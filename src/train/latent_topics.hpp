#pragma once

#include <span>
#include <vector>

#include "train/self_training.hpp"

namespace bayesift {

/// A labelled row, as its place among the latent topics.
struct TopicRow {
  std::vector<float> topics;
  std::span<const std::uint32_t> classes;
  double weight;
};

/// The directions in which some texts differ most, by latent semantic analysis (Deerwester et al.
/// 1990). Words that go together lie close, so a few labels tell of many words.
class LatentTopics {
 public:
  /// `bags` must outlive the result.
  explicit LatentTopics(const WordBags& bags);

  /// The place of a text with these distinct `words` of the bags' vocabulary.
  std::vector<float> place_of(std::span<const std::uint32_t> words, double scale) const;

  /// A ridge regression of each class on the topics of the `rows` outside `held_out`.
  WordWeights regress(std::span<const TopicRow> rows, Shard held_out, std::size_t classes) const;

 private:
  const WordBags& bags_;
  /// For each word, what it adds to each topic.
  std::vector<float> loadings_;
};

}  // namespace bayesift
