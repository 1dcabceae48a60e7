#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/columns/numbers.hpp"
#include "io/columns/roles.hpp"
#include "io/formats/table.hpp"
#include "io/labels/label_checks.hpp"
#include "io/labels/label_parser.hpp"
#include "io/row_filter.hpp"

namespace bayesift::io {

/// How the cells of a source become rows, as its first rows show.
struct ReadingPlan {
  Roles roles;
  RowFilter filter;
  /// There is one mark for each column.
  std::vector<DecimalMark> decimal_marks;
  /// Whether a JSON list in the text's column has a row's text in each item, or the words of one.
  bool lists_texts = false;

  LabelForm label_form;
  /// The label of every row, if no column has them.
  std::string file_label;
  /// Whether some of the first rows can be read only with Options::multi_label.
  bool needs_multi_label = false;
  /// The labels that several of the first rows have.
  LabelSet common_labels;
  /// A column that says of each row whether its label holds, and that no option has dealt with.
  std::optional<std::size_t> verdicts;
};

/// What is wrong with a row that has `verdict` in the column ReadingPlan::verdicts, if anything is.
std::optional<std::string> problem_of_verdict(std::string_view verdict);

/// The part of `plan_reading` that finds the form of the labels, once `plan` has its roles.
void plan_labels(const ColumnSample& sample, const Shape& shape, const Request& request,
                 ReadingPlan& plan);

/// Throws as choose_roles does, and Unreadable where the labels would not be what was meant.
ReadingPlan plan_reading(const ColumnSample& sample, const Shape& shape, bool has_header,
                         RowFilter filter, const Request& request);

}  // namespace bayesift::io
