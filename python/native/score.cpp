#include <nanobind/stl/pair.h>

#include <algorithm>
#include <vector>

#include "bayesift/cells.hpp"
#include "bayesift/model.hpp"
#include "rows.hpp"
#include "run.hpp"

namespace bayesift::python {
namespace {

/// Whether the classes `chosen` are just those that `labels` names.
bool is_right(const Model& model, std::string_view labels, std::span<const Guess> chosen) {
  const Options& options = model.options();
  if (!options.multi_label) return model.find_class(labels) == chosen[0].class_index;
  std::vector<bool> named(chosen.size());
  for (const std::string_view label : split_labels(labels, options)) {
    const auto found = std::ranges::find(chosen, model.find_class(label), [](const Guess& guess) {
      return std::optional(guess.class_index);
    });
    if (found == chosen.end()) return false;
    named[found - chosen.begin()] = true;
  }
  return std::ranges::count(named, false) == 0;
}

/// The weight of the rows that are labelled rightly, and of all. An Evaluation takes no weights.
std::pair<double, double> score_rows(const Model& model, const HeldRows& held, const Run& run) {
  const Rows& rows = held.view();
  const Predictions predictions =
      model.predict(rows, {.always_answer = !model.options().multi_label}, run.execution());
  double right = 0;
  double total = 0;
  for (std::size_t row = 0; row < rows.labels.size(); ++row) {
    if (is_right(model, rows.labels[row], predictions[row].chosen)) right += rows.weight(row);
    total += rows.weight(row);
  }
  return {right, total};
}

}  // namespace

void bind_score(nb::module_& module) { module.def("score", score_rows, NoGil()); }

}  // namespace bayesift::python
