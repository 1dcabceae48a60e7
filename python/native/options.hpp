#pragma once

#include "bayesift/input.hpp"
#include "bayesift/options.hpp"

namespace bayesift::python {

/// Every option that the command line has for training and reading.
struct Settings {
  Options options;
  InputOptions input;
};

}  // namespace bayesift::python
