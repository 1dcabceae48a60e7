#pragma once

#include <memory>

#include "arrays.hpp"
#include "bayesift/rows.hpp"
#include "strings.hpp"

namespace bayesift::python {

/// Rows, with whatever they point into: Python's objects, or a copy.
class HeldRows {
 public:
  /// Columns of strings are as Strings takes them. Errors count rows from `first_row`.
  HeldRows(nb::handle texts, bool tokens, std::size_t first_row);
  explicit HeldRows(Dataset dataset);

  // A copy would point into the original.
  HeldRows(HeldRows&&) = default;

  void set_labels(nb::handle labels, bool may_be_empty);
  void set_weights(const In<double>& weights);
  void set_columns(const In<double>& numbers, nb::handle categories);
  void set_vectors(const In<float>& vectors);

  const Rows& view() const { return view_; }

 private:
  void expect_one_a_row(std::size_t count, std::string_view what) const;

  std::size_t first_row_ = 0;
  Strings texts_;
  Strings labels_;
  Strings categories_;
  In<double> weights_;
  In<double> numbers_;
  In<float> vectors_;
  std::shared_ptr<const Dataset> dataset_;
  Rows view_;
};

/// The part of `bind_rows` that is for single cells and the choice of columns.
void bind_cells(nb::module_& module);

}  // namespace bayesift::python
