#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bayesift/output.hpp"
#include "io/output/table_output.hpp"

namespace bayesift::io {

/// What each written row is to hold.
struct RowPlan {
  const Model& model;
  const OutputOptions& output;
  /// Indices into the reader's columns, and their names.
  std::vector<std::size_t> kept;
  std::vector<std::string> kept_names;
  bool keeps_all;
  /// How many ranked classes to write; 0 for none.
  std::size_t top;
  bool is_terminal;
};

/// Turns rows and their answers into what TableOutput::write takes. Threads may share one.
class RowFormat {
 public:
  virtual ~RowFormat() = default;
  virtual std::string header() const { return {}; }
  virtual void append(std::string& out, const Batch& batch, std::size_t row,
                      const Prediction& prediction, std::span<const std::string> reasons) const = 0;
};

/// The `names` of the input's columns. One that an `added` column has too makes way for it.
std::vector<std::string> names_beside(std::vector<std::string> names,
                                      const std::vector<std::string>& added);

std::unique_ptr<RowFormat> table_format(const RowPlan& plan, TableOutput& output);
std::unique_ptr<RowFormat> json_lines_format(const RowPlan& plan);

}  // namespace bayesift::io
