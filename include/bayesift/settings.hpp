#pragma once

#include <string>
#include <vector>

#include "bayesift/option_spec.hpp"
#include "bayesift/options.hpp"

namespace bayesift {

/// One option of a model, with its value as OptionSpec::get writes it.
struct Setting {
  std::string name;
  OptionType type;
  std::string value;
  bool is_default;
};

/// The model's options and then the text's, in the order of their declaration.
std::vector<Setting> settings_of(const Options& options);

}  // namespace bayesift
