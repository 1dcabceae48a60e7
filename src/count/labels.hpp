#pragma once

#include <string>
#include <string_view>

#include "base/strings.hpp"
#include "bayesift/options.hpp"
#include "bayesift/rows.hpp"

namespace bayesift {

/// Visits the labels in one row's cell, trimmed. An empty one is no label.
template <class Visit>
void for_each_row_label(std::string_view cell, const Options& options, Visit visit) {
  const auto visit_trimmed = [&](std::string_view label) {
    label = trim(label);
    if (!label.empty()) visit(label);
  };
  if (!options.multi_label) return visit_trimmed(cell);
  const std::string_view separator = options.label_separator;
  for_each_piece(cell, cell.starts_with(kLabelMark) ? kLabelMark : separator, visit_trimmed);
}

/// Equal for the trimmed labels of one class, and ordered as Model::classes is.
inline std::string class_key(std::string_view label, const Options& options) {
  return options.keep_label_case ? std::string(label) : fold_case(label);
}

}  // namespace bayesift
