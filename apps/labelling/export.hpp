#pragma once

#include <string>

#include "bayesift/execution.hpp"
#include "bayesift/model.hpp"
#include "bayesift/output.hpp"
#include "labelling/folder.hpp"
#include "labelling/work.hpp"

namespace bayesift::labelling {

/// The labelled rows as CSV that `train` reads with no option.
std::string labels_csv(const Work& work);

/// Writes every row with its own columns, its label and who gave that. `model`
/// labels the rows that nobody has.
void write_all_rows(const Folder& folder, const Work& work, const Model& model, const Sink& sink,
                    const OutputOptions& options, const Execution& execution);

}  // namespace bayesift::labelling
