#pragma once

#include <optional>

#include "bayesift/input.hpp"
#include "bayesift/options.hpp"
#include "bayesift/rows.hpp"

namespace bayesift::io {

/// What a source is opened for.
struct Request {
  InputOptions input;
  Options options = {};
  /// The columns to find again: a model's, or those taken from the first source.
  std::optional<Schema> schema = {};
  bool labelled = false;
};

}  // namespace bayesift::io
