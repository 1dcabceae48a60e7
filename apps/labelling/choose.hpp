#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/execution.hpp"
#include "bayesift/model.hpp"
#include "labelling/work.hpp"

/// Which rows a person is shown.
namespace bayesift::labelling {

/// A model made in the time between two clicks, and the rows that would teach it most.
struct Learner {
  std::optional<Model> model = {};
  std::vector<Row> wanted = {};
};

Learner make_learner(const Work& work, const Execution& execution);

struct Offer {
  Row row;
  /// A random row that tests the model. Its guess is not shown, which could sway the answer.
  bool is_check;
};

/// The rows `named`, and after them up to `more` open rows. One in five of those is a check.
std::vector<Offer> offer_rows(const Work& work, const Learner& learner, std::span<const Row> named,
                              std::size_t more);

/// The rows that hold `words` in that order, the last of them perhaps as the start of a longer
/// word. Those without a label come first.
std::vector<Row> find_rows(const Work& work, std::string_view words);

/// A labelled row, and the label that a model which has not learned from it gives instead.
struct Doubt {
  Row row;
  std::string suggested;
};

/// The labels that look most wrong and that nobody has reviewed, the likeliest mistake first.
std::vector<Doubt> find_doubts(const Work& work, const Execution& execution);

}  // namespace bayesift::labelling
