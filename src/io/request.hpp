#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bayesift/input.hpp"
#include "bayesift/model.hpp"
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
  /// The model that the rows are for, whose labels are known.
  std::optional<Model> model = {};
  /// Columns that are wanted for something else than rows, such as to group them by.
  std::vector<std::string> other_columns = {};

  bool has_label_cells() const { return labelled && !input.label_from_file_name; }
};

}  // namespace bayesift::io
