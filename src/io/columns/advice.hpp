#pragma once

#include <string>

#include "io/columns/roles.hpp"

// Parts of the messages that stop a run because the columns are unclear.
namespace bayesift::io {

/// The nested values that differ from row to row, and the columns, with a sample of each.
std::string columns_with_samples(const ColumnSample& sample);

/// The shape that `lines` seem to have, and how to get texts and labels from it.
std::string advice_for_one_column(Cells lines);

}  // namespace bayesift::io
