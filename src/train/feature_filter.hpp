#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "count/counts.hpp"

namespace bayesift {

/// How much text some counts are of.
struct Extent {
  /// The mean weight of a row that is independent of the others.
  double row_weight;
  /// The tokens of the rows that are kept.
  std::size_t kept_tokens = 0;
  /// Whether an SVM is to weigh its words and phrases.
  bool has_phrase_svm = false;
};

/// Decides which of the counted features are scored.
class FeatureFilter {
 public:
  FeatureFilter(const CountTable& table, Extent extent, const Options& options,
                const Execution& execution);

  /// The least total count of a scored word, and of a scored phrase or character gram.
  double word_floor() const { return word_floor_; }
  double phrase_floor() const { return phrase_floor_; }
  /// The least that a feature of `length` words needs to be in the SVM too; infinite without one.
  double svm_floor(unsigned length) const {
    return length == 1 ? svm_word_floor_ : svm_phrase_floor_;
  }

  bool admits(const CountedFeature& feature, double total) const {
    if (total < (feature.length() == 1 ? word_floor_ : phrase_floor_)) return false;
    return !last_of_tie_ || total > word_floor_ || table_.spell(feature.words()) <= *last_of_tie_;
  }

 private:
  void keep_most_frequent(std::size_t count, bool multi_label);

  const CountTable& table_;
  double word_floor_ = 0;
  double phrase_floor_ = 0;
  double svm_word_floor_ = HUGE_VAL;
  double svm_phrase_floor_ = HUGE_VAL;
  /// Of the features whose total is just the floor, the last in byte order to be scored.
  std::optional<std::string> last_of_tie_;
};

/// The lowest floor that leaves the phrases at most `most` counts, one for each of their classes.
double floor_of_commonest_phrases(const CountTable& table, double row_weight, std::uint64_t most,
                                  bool multi_label, const Execution& execution);

/// A total count from here on is more than one row's.
inline double repeated_floor(double row_weight) { return 1.5 * row_weight; }

/// Whether a model with this much text is sure to score no phrase of only one row.
bool has_many_phrases(std::size_t kept_tokens);

}  // namespace bayesift
