#include "model/label_mix.hpp"

#include <cmath>

#include "model/model_parts.hpp"
#include "model/priors.hpp"

namespace bayesift {
namespace {

std::vector<double> exponentials(std::vector<double> logs) {
  for (double& value : logs) value = std::exp(value);
  return logs;
}

}  // namespace

std::vector<double> assumed_mix(const Model& model) {
  return exponentials(log_priors(model.parts().description.classes, model.options()));
}

std::vector<double> training_mix(const Model& model) {
  if (model.options().priors == "data") return assumed_mix(model);
  return exponentials(log_shares(model.parts().description.classes, model.options()));
}

}  // namespace bayesift
