#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "bayesift/model.hpp"
#include "bayesift/summary.hpp"
#include "report/html.hpp"

/// The parts of a page that show how many rows got each label.
namespace bayesift::report {

/// No part of a page shows more labels than this, which bounds its size.
constexpr std::size_t kMostLabels = 100;

struct LabelCount {
  std::string_view label;
  std::uint64_t rows;
};

/// A bar for each of `labels`, which come commonest first, and for the `unsure` of all `rows`.
Html distribution_section(std::span<const LabelCount> labels, std::uint64_t rows,
                          std::uint64_t unsure, bool multi_label);

/// The shares of the commonest labels in each group.
Html groups_section(const Summary& summary, const Model& model, std::string_view column);

}  // namespace bayesift::report
