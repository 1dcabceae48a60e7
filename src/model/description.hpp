#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "bayesift/model.hpp"
#include "count/class_tally.hpp"
#include "model/weights.hpp"

namespace bayesift {

/// The few numbers that are fitted rather than counted.
struct Mix {
  /// How much each score of the views counts.
  std::vector<double> views;
  /// What is added to a class's log prior, by class key.
  std::map<std::string, double, std::less<>> intercepts;
  /// The probability from which a multi-label model chooses a label.
  double threshold = 0.5;
  /// The rows that it was fitted on.
  std::uint64_t fitted_rows = 0;
};

/// A mix, and what holding rows out says of the model that has it.
struct Fit {
  Mix mix = {};
  std::optional<Estimate> estimate = {};
};

/// The feature that a corrected text has for itself alone.
struct Correction {
  /// The content_hash of the text and its cells.
  std::uint64_t hash;
  /// The classes that it is to get, ascending.
  std::vector<std::uint32_t> classes;
};

/// Where the weights of character grams are.
enum class Grams {
  none,
  /// Known words include those of their grams; only unknown words look grams up.
  folded,
  /// Every word looks its grams up.
  apart,
};

/// What a model scores with, besides its weights. Vectors are by class, unless said otherwise.
struct Scoring {
  std::vector<double> bias;
  /// What an unknown feature adds; empty if nothing.
  std::vector<double> unknown;
  /// One for each numeric column, then one for each category column.
  std::vector<double> column_weights;
  Grams grams = Grams::none;
  /// They go by ascending hash.
  std::vector<Correction> corrections = {};
  /// For each number of a row's vector, and then for having a vector, the weight of each class.
  std::vector<float> vector_weights = {};
  /// Whether the file has weights of a side family; see SideFinder.
  bool has_side = false;
};

/// All that a model scores with.
struct Weights {
  Scoring scoring;
  /// Words come first, then each length of phrase, then any grams, then any side family.
  std::vector<FamilyWeights> families;
};

/// What the table of a model file holds.
enum class Contents {
  counts,
  /// Weights, in steps of Description::weight_step, in place of the counts.
  compact_weights,
};

/// The small part of a model, which is read whole when the model is opened.
struct Description {
  Options options;
  Schema schema;
  ClassTallies classes;
  std::uint64_t features = 0;
  Contents contents = Contents::counts;
  double weight_step = 0;
  Fit fit = {};
  Scoring scoring = {};
  /// For each family that the file has weights of.
  std::vector<Bases> bases = {};
  /// How many rows the file keeps, if it has a section for them.
  std::optional<std::uint64_t> kept_rows = {};
  /// How many unlabelled texts it keeps. If it has any, they have a section.
  std::uint64_t unlabelled_rows = 0;
  /// The fit of a model of format 1, which stands in for its rows in the models made from it.
  std::optional<Fit> inherited = {};
  /// The stemmer_fingerprint of the stemmer that it was trained with, or 0.
  std::uint64_t stemmer = 0;
};

SharedBytes write_description(const Description& description);
Description read_description(const SharedBytes& bytes, std::uint32_t format);

}  // namespace bayesift
