#pragma once

#include "model/description.hpp"
#include "train/families.hpp"

namespace bayesift {

/// The weights of multinomial, complement or Bernoulli Naive Bayes. Words and phrases share one
/// vocabulary, as in scikit-learn.
Weights weigh_by_textbook(Families families, const ClassTallies& classes, const Options& options,
                          const Schema& schema, const Execution& execution);

}  // namespace bayesift
