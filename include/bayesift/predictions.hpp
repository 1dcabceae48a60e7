#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bayesift {

class Model;

/// The index of the class `label`. Throws UsageError, naming `option`, if the model lacks it.
std::uint32_t class_named(const Model& model, std::string_view label, std::string_view option);

/// A label that is given from this probability on, even where another is likelier, and never below.
struct LabelThreshold {
  std::string label;
  double probability;
};

struct PredictOptions {
  /// How many classes to rank for each row; 0 ranks the chosen ones, and at least the likeliest.
  /// A multi-label model chooses just these, unless `min_confidence` cuts them further.
  std::size_t top = 0;
  /// A class less likely than this is not chosen. A multi-label model has a default of its own.
  std::optional<double> min_confidence = {};
  /// For their labels they take the place of `min_confidence`. Of several labels that reach theirs,
  /// a model of one label a row chooses the likeliest.
  std::vector<LabelThreshold> thresholds = {};
  /// Chooses also for a blank text, and for one in which the model knows nothing.
  bool always_answer = false;
  /// Fills Prediction::likelihoods, which spares a Summarizer scoring the rows again.
  bool for_summary = false;
};

struct Guess {
  std::uint32_t class_index;  ///< Into Model::classes().
  double probability;
};

/// The answer for one row. It points into its Predictions.
struct Prediction {
  /// Likeliest first, and never empty. Of equally likely classes the lower index comes first.
  std::span<const Guess> ranked;
  /// The answer: one class, none for a blank or unsure row, or any number from a multi-label model.
  /// Without thresholds it is the leading part of `ranked`.
  std::span<const Guess> chosen;
  /// The share of the text's words that the model knows; 0 for a text with none.
  double known;
  /// Whether the text is empty or white space, and every other cell that the model reads is
  /// missing.
  bool blank = false;
  /// How likely the row is under each class, relative to the best, by class index. Those near 0 are
  /// left out, and a row in which the model knows nothing, or next to it, has none. With several
  /// labels a row, each is relative to the label's absence.
  std::span<const Guess> likelihoods = {};

  /// The first class chosen, or else the likeliest.
  const Guess& answer() const { return chosen.empty() ? ranked[0] : chosen[0]; }
};

/// The answers for some rows, in their order.
class Predictions {
 public:
  Predictions() = default;
  explicit Predictions(bool for_summary) : for_summary_(for_summary) {}

  std::size_t size() const { return rows_.size(); }
  /// Whether they were made with PredictOptions::for_summary.
  bool for_summary() const { return for_summary_; }

  Prediction operator[](std::size_t row) const {
    const Entry& entry = rows_[row];
    const Guess* ranked = guesses_.data() + entry.first;
    const Guess* likelihoods = ranked + entry.ranked;
    const Guess* chosen = entry.chosen_apart ? likelihoods + entry.likelihoods : ranked;
    return {{ranked, entry.ranked},
            {chosen, entry.chosen},
            entry.known,
            entry.blank,
            {likelihoods, entry.likelihoods}};
  }

  void push_back(const Prediction& row) {
    const bool chosen_apart = row.chosen.data() != row.ranked.data();
    rows_.push_back({guesses_.size(), static_cast<std::uint32_t>(row.ranked.size()),
                     static_cast<std::uint32_t>(row.chosen.size()),
                     static_cast<std::uint32_t>(row.likelihoods.size()), chosen_apart, row.blank,
                     row.known});
    for (const Guess& guess : row.ranked) guesses_.push_back(guess);
    for (const Guess& guess : row.likelihoods) guesses_.push_back(guess);
    if (chosen_apart) guesses_.insert(guesses_.end(), row.chosen.begin(), row.chosen.end());
  }

 private:
  struct Entry {
    std::size_t first;
    std::uint32_t ranked;
    std::uint32_t chosen;
    std::uint32_t likelihoods;
    bool chosen_apart;
    bool blank;
    double known;
  };
  std::vector<Entry> rows_;
  std::vector<Guess> guesses_;
  bool for_summary_ = false;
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
