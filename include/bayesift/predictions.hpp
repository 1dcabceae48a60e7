#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace bayesift {

struct PredictOptions {
  /// How many classes to rank for each row; 0 ranks the chosen ones, and at least the likeliest.
  /// A multi-label model chooses just these, unless `min_confidence` cuts them further.
  std::size_t top = 0;
  /// A class less likely than this is not chosen. A multi-label model has a default of its own.
  std::optional<double> min_confidence = {};
};

struct Guess {
  std::uint32_t class_index;  ///< Into Model::classes().
  double probability;
};

/// The answer for one row. It points into its Predictions.
struct Prediction {
  /// Likeliest first, and never empty. Of equally likely classes the lower index comes first.
  std::span<const Guess> ranked;
  /// The leading part of `ranked` that is the answer: one class, none for an unsure row, or any
  /// number from a multi-label model.
  std::span<const Guess> chosen;
  /// The share of the text's words that the model knows; 0 for a text with none.
  double known;
};

/// The answers for some rows, in their order.
class Predictions {
 public:
  std::size_t size() const { return rows_.size(); }

  Prediction operator[](std::size_t row) const {
    const Entry& entry = rows_[row];
    const std::span<const Guess> ranked(guesses_.data() + entry.first, entry.ranked);
    return {ranked, ranked.first(entry.chosen), entry.known};
  }

  void push_back(const Prediction& row) {
    rows_.push_back({guesses_.size(), static_cast<std::uint32_t>(row.ranked.size()),
                     static_cast<std::uint32_t>(row.chosen.size()), row.known});
    guesses_.insert(guesses_.end(), row.ranked.begin(), row.ranked.end());
  }

 private:
  struct Entry {
    std::size_t first;
    std::uint32_t ranked;
    std::uint32_t chosen;
    double known;
  };
  std::vector<Entry> rows_;
  std::vector<Guess> guesses_;
};

/// One feature's part in a prediction.
struct Evidence {
  /// Tokens joined by spaces, or "column=value".
  std::string feature;
  /// Positive speaks for the prediction, negative for its rival.
  double weight;
  /// Byte offsets into the original text, the end excluded. Both are 0 for a column.
  std::size_t begin;
  std::size_t end;
};

/// Why a row got its class: `bias` plus the weights is the log-odds of `prediction` to `against`.
struct Explanation {
  Guess prediction;
  /// The runner-up. A multi-label model has none: its odds are of the label to its absence.
  /// Nor has a model of one class.
  std::optional<std::uint32_t> against;
  double bias;
  /// The strongest, for or against, first. A feature that counts each time it occurs is listed each
  /// time, except that its repeats after the first 100,000 tokens make one entry.
  std::vector<Evidence> evidence;
};

}  // namespace bayesift
