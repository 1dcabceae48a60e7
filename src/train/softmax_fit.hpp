#pragma once

#include <span>
#include <vector>

#include "bayesift/execution.hpp"
#include "train/cases.hpp"

namespace bayesift {

/// How much each view counts, and what is added to each class's log prior.
struct Coefficients {
  std::vector<double> views;
  std::vector<double> intercepts;
};

/// The log-odds of each rival in `block` against its right class.
std::vector<float> rival_odds(const CaseBlock& block, const Coefficients& coefficients);

struct FitRules {
  /// Each view, scaled by its spread, is drawn toward its centre by `regularization / 2` times the
  /// squared distance, and each intercept toward 0.
  std::vector<double> centre;
  double regularization;
  std::size_t classes;
  /// It gets no intercept. Of the others, only those with the most cases do.
  std::size_t reference_class;
  /// If given, what each view's regularization is divided by.
  std::vector<double> leeways = {};
};

/// Fits a softmax regression by Newton's method, or by L-BFGS if there are many views, with no
/// view's coefficient negative. A free fit
/// would make common words count backward, to offset the phrases that they are in, which spoils
/// short texts and explanations. With few rows or no signal it would also learn that leaving a row
/// out tilts the counts against its class.
Coefficients fit_softmax(std::span<const CaseBlock> blocks, const FitRules& rules,
                         const Execution& execution);

}  // namespace bayesift
