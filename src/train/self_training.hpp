#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/memory.hpp"
#include "count/kept_rows.hpp"

namespace bayesift {

/// Some unlabelled texts, as their distinct words of those that two or more of them have.
struct WordBags {
  /// The first `count` of `texts`.
  WordBags(const KeptRows& texts, std::size_t count);

  std::size_t size() const { return scales.size(); }
  std::span<const std::uint32_t> operator[](std::size_t text) const {
    return {words.data() + starts[text], words.data() + starts[text + 1]};
  }

  /// The words that are in the bags, which hold their places in this list.
  WordList vocabulary;
  /// For each of those, the log of how many texts there are for each that has it.
  std::vector<float> rarities;
  /// The length_scale of each text.
  std::vector<float> scales;
  Buffer<std::uint32_t> words;
  std::vector<std::size_t> starts = {0};
};

/// What some labelled rows say of the words of a WordBags, in rows.
struct LabelledCounts {
  /// There is one for each class of each word.
  std::vector<float> words;
  std::vector<double> classes;
};

/// A text's score for a class is the intercept plus its scale times the sum of its words' weights.
struct WordWeights {
  /// There is one for each class of each word.
  std::vector<float> words;
  std::vector<float> intercepts;
};

/// Naive Bayes by expectation maximisation (Nigam et al. 2000): it guesses how likely each class is
/// for each text, counts those guesses beside the labels, and guesses again. The guesses are held
/// to the labels' proportions, without which one class swallows the rest.
WordWeights self_train(const WordBags& bags, const LabelledCounts& labelled, bool multi_label);

}  // namespace bayesift
