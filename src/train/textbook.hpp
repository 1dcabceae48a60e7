#pragma once

#include <vector>

#include "model/description.hpp"
#include "train/families.hpp"

namespace bayesift {

/// Turns counts into the weights of multinomial, complement or Bernoulli Naive Bayes, and fills in
/// `description.scoring`. Words and phrases share one vocabulary, as in scikit-learn.
std::vector<FamilyWeights> weigh_by_textbook(Families families, Description& description,
                                             const Execution& execution);

}  // namespace bayesift
