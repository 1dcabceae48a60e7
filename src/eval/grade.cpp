#include "eval/grade.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "bayesift/errors.hpp"
#include "count/labels.hpp"

namespace bayesift {
namespace {

/// A row's own class is nearly always among so many, which spares scoring the row again for it.
constexpr std::size_t kRankedClasses = 5;
constexpr std::size_t kScoresAtOnce = 1 << 16;
const Execution kOneThread{.threads = 1};

/// Clipped as scikit-learn clips it, so that one impossible row leaves the mean finite.
double loss_of(double probability) {
  return -std::log(std::clamp(probability, std::numeric_limits<double>::epsilon(), 1.0));
}

/// A class by its number in the tally and, unless the model lacks it, its index in the model.
struct Class {
  std::uint32_t number;
  std::optional<std::uint32_t> index;
};

class Grader {
 public:
  Grader(const Model& model, const EvaluateOptions& options, GradedRows& graded)
      : model_(model),
        choice_(options.choice),
        wanted_(options.for_label ? model.find_class(*options.for_label) : std::nullopt),
        graded_(graded) {}

  void grade_one_label(const Rows& rows, std::size_t first_row) {
    graded_.predictions =
        model_.predict(rows, {.top = kRankedClasses, .thresholds = choice_.thresholds}, kOneThread);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::span<const Class> own = count_labels(rows.labels[row]);
      if (own.empty()) throw DataError(fmt::format("row {} has no label.", first_row + row + 1));
      const Prediction prediction = graded_.predictions[row];
      const bool right = count_guess(prediction.answer(), own);
      graded_.tally.count_pair(own[0].number, number_of(prediction.answer().class_index));
      const double probability =
          probability_of(own[0].index, prediction.ranked, rows.slice(row, 1));
      count_row(row, right, right, loss_of(probability));
      count_for_label(prediction, own, rows.slice(row, 1));
    }
  }

  void grade_label_sets(const Rows& rows) {
    graded_.predictions = model_.predict(rows, choice_, kOneThread);
    const std::size_t classes = model_.classes().size();
    const std::size_t step = std::max<std::size_t>(1, kScoresAtOnce / classes);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (row % step == 0) score(rows.slice(row, std::min(step, rows.size() - row)));
      const std::span<const Class> own = count_labels(rows.labels[row]);
      const Prediction prediction = graded_.predictions[row];
      std::size_t found = 0;
      for (const Guess& guess : prediction.chosen) found += count_guess(guess, own) ? 1 : 0;
      count_row(row, found == own.size() && found == prediction.chosen.size(),
                is_among(prediction.answer().class_index, own),
                mean_loss(std::span(scores_).subspan(row % step * classes, classes), own));
      count_for_label(prediction, own, rows.slice(row, 1));
    }
  }

 private:
  static bool is_among(std::uint32_t index, std::span<const Class> own) {
    return std::ranges::any_of(own, [&](const Class& one) { return one.index == index; });
  }

  /// The mean over the classes, each being a question of yes or no.
  static double mean_loss(std::span<const double> scores, std::span<const Class> own) {
    double sum = 0;
    for (std::uint32_t index = 0; index < scores.size(); ++index) {
      sum += loss_of(is_among(index, own) ? std::exp(scores[index]) : -std::expm1(scores[index]));
    }
    return sum / static_cast<double>(scores.size());
  }

  void score(const Rows& rows) {
    scores_.resize(rows.size() * model_.classes().size());
    model_.log_probabilities(rows, scores_, kOneThread);
  }

  double probability_of(std::optional<std::uint32_t> index, std::span<const Guess> ranked,
                        const Rows& row) {
    if (!index) return 0;
    const auto found = std::ranges::find(ranked, *index, &Guess::class_index);
    if (found != ranked.end()) return found->probability;
    row_scores_.resize(model_.classes().size());
    model_.log_probabilities(row, row_scores_, kOneThread);
    return std::exp(row_scores_[*index]);
  }

  void count_for_label(const Prediction& prediction, std::span<const Class> own, const Rows& row) {
    if (!wanted_) return;
    // No threshold gives a label to a row in which the model knows nothing.
    const bool is_unknown =
        prediction.known == 0 && prediction.chosen.empty() &&
        model_.predict(row, {.min_confidence = 0}, kOneThread)[0].chosen.empty();
    if (is_unknown) return;
    graded_.tally.count_for_label(is_among(*wanted_, own),
                                  probability_of(wanted_, prediction.ranked, row));
  }

  std::uint32_t number_of(std::uint32_t index) {
    const auto [entry, is_new] = by_index_.try_emplace(index);
    if (is_new) {
      const std::string& label = model_.classes()[index].label;
      entry->second = graded_.tally.class_number(class_key(label, model_.options()), label, true);
    }
    return entry->second;
  }

  Class class_of(std::string_view label) {
    const auto [entry, is_new] = by_label_.try_emplace(label);
    if (is_new) {
      const auto index = model_.find_class(label);
      entry->second = {
          index ? number_of(*index)
                : graded_.tally.class_number(class_key(label, model_.options()), label, false),
          index};
    }
    return entry->second;
  }

  /// Returns the distinct classes in `cell`, which last until the next call.
  std::span<const Class> count_labels(std::string_view cell) {
    own_.clear();
    for_each_row_label(cell, model_.options(), [&](std::string_view label) {
      const Class own = class_of(label);
      if (std::ranges::find(own_, own.number, &Class::number) != own_.end()) return;
      own_.push_back(own);
      graded_.tally[own.number].support += 1;
      graded_.tally[own.number].unknown += own.index ? 0 : 1;
    });
    return own_;
  }

  /// Returns whether the guess is right.
  bool count_guess(const Guess& guess, std::span<const Class> own) {
    const bool right = is_among(guess.class_index, own);
    ClassOutcomes& tally = graded_.tally[number_of(guess.class_index)];
    tally.predicted += 1;
    tally.right += right ? 1 : 0;
    return right;
  }

  void count_row(std::size_t row, bool exact, bool right, double loss) {
    graded_.tally.count_row(exact, right, graded_.predictions[row].answer().probability, loss);
    if (!right) graded_.wrong.push_back(row);
  }

  const Model& model_;
  const PredictOptions& choice_;
  /// The class whose curve is wanted.
  std::optional<std::uint32_t> wanted_;
  GradedRows& graded_;
  boost::unordered_flat_map<std::uint32_t, std::uint32_t> by_index_;
  boost::unordered_flat_map<std::string_view, Class> by_label_;
  std::vector<Class> own_;
  std::vector<double> scores_;
  std::vector<double> row_scores_;
};

}  // namespace

GradedRows grade(const Model& model, const Rows& rows, const EvaluateOptions& options,
                 std::size_t first_row) {
  GradedRows graded;
  Grader grader(model, options, graded);
  if (model.options().multi_label) {
    grader.grade_label_sets(rows);
  } else {
    grader.grade_one_label(rows, first_row);
  }
  return graded;
}

}  // namespace bayesift
