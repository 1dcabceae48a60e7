#include "model/label_mix.hpp"

#include <cmath>

#include "model/model_parts.hpp"
#include "model/priors.hpp"
#include "model/softmax.hpp"

namespace bayesift {
namespace {

/// With several labels a row, `logs` are log-odds, and the last is of the class of all rows.
std::vector<double> shares_of(std::vector<double> logs, const Model& model) {
  logs.resize(model.classes().size());
  for (double& value : logs) value = model.options().multi_label ? sigmoid(value) : std::exp(value);
  return logs;
}

}  // namespace

std::vector<double> assumed_mix(const Model& model) {
  const Description& description = model.parts().description;
  const std::optional<Estimate>& estimate = description.fit.estimate;
  if (!estimate || estimate->classes.empty()) {
    return shares_of(log_priors(description.classes, model.options()), model);
  }
  std::vector<double> shares;
  for (const ClassEstimate& own : estimate->classes) shares.push_back(own.share);
  return shares;
}

std::vector<double> training_mix(const Model& model) {
  if (model.options().priors == "data") return assumed_mix(model);
  return shares_of(log_shares(model.parts().description.classes, model.options()), model);
}

}  // namespace bayesift
