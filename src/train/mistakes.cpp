#include "train/mistakes.hpp"

#include <algorithm>
#include <cmath>

#include "bayesift/trainer.hpp"
#include "model/model_parts.hpp"

namespace bayesift {
namespace {

constexpr double kFewestMistakes = 5;
/// A batch of mistakes has at least this share of them. A model that was corrected before has often
/// learned some of a batch since it was collected, so less is asked then.
constexpr double kMostBeforeCorrections = 0.8;
constexpr double kMostAfterCorrections = 0.5;
/// Ordinary rows are taken for mistakes less often than this.
constexpr double kChance = 1e-5;

/// The highest share of mistakes that is plausible for ordinary rows of a class: the upper end of
/// Wilson's interval, at two standard deviations.
double error_bound(const Estimate& estimate, std::uint32_t class_index) {
  const bool is_by_class = !estimate.classes.empty();
  const auto rows =
      static_cast<double>(is_by_class ? estimate.classes[class_index].rows : estimate.rows);
  const double error = 1 - (is_by_class ? estimate.classes[class_index].recall : estimate.accuracy);
  return (rows * error + 2 + 2 * std::sqrt(rows * error * (1 - error) + 1)) / (rows + 4);
}

/// The Kullback-Leibler divergence of a coin with the chance `seen` from one with `expected`.
double divergence(double seen, double expected) {
  const auto term = [](double p, double q) { return p > 0 ? p * std::log(p / q) : 0; };
  return term(seen, expected) + term(1 - seen, 1 - expected);
}

}  // namespace

std::uint64_t count_mislabelled(const Model& model, const Rows& rows, const Execution& execution) {
  const Predictions predictions = model.predict(rows, {}, execution);
  std::uint64_t wrong = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::vector<std::uint32_t> wanted =
        class_indices(rows.labels[row], model.parts().class_keys, model.options());
    std::vector<std::uint32_t> given;
    const Prediction prediction = predictions[row];
    for (const Guess guess : model.options().multi_label ? prediction.chosen : prediction.ranked) {
      given.push_back(guess.class_index);
    }
    if (model.options().multi_label) given.push_back(model.classes().size());
    wrong += !std::ranges::is_permutation(given, wanted);
  }
  return wrong;
}

bool are_mistakes(const Model& model, const Rows& rows, const Execution& execution) {
  const std::optional<Estimate> estimate = model.estimate();
  if (!estimate || static_cast<double>(rows.size()) < kFewestMistakes) return false;
  const Predictions predictions = model.predict(rows, {}, execution);
  double wrong = 0;
  double expected = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::vector<std::uint32_t> classes =
        class_indices(rows.labels[row], model.parts().class_keys, model.options());
    wrong += !std::ranges::binary_search(classes, predictions[row].ranked[0].class_index);
    const bool is_known = !classes.empty() && classes[0] < model.classes().size();
    expected += is_known ? error_bound(*estimate, classes[0]) : 1;
  }
  const auto size = static_cast<double>(rows.size());
  const double least = model.corrections() != 0 ? kMostAfterCorrections : kMostBeforeCorrections;
  if (wrong < kFewestMistakes || wrong < least * size || wrong - expected < (size - expected) / 3) {
    return false;
  }
  // Chernoff's bound on the chance that ordinary rows have this many mistakes.
  return expected < wrong && -size * divergence(wrong / size, expected / size) < std::log(kChance);
}

}  // namespace bayesift
