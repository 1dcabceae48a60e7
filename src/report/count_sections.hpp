#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "bayesift/model.hpp"
#include "bayesift/summary.hpp"
#include "report/html.hpp"

/// The parts of a page that show how many rows have each label.
namespace bayesift::report {

/// No part of a page shows more labels than this, which bounds its size.
constexpr std::size_t kMostLabels = 100;

struct LabelCount {
  std::string_view label;
  std::uint64_t rows;
  double share;
  std::optional<ShareEstimate> estimate = {};
};

/// The headline figures, and whatever should be known before trusting them.
Html summary_tiles(const Summary& summary, const Model& model);

/// A bar for each of `labels`, in their order, and for the unsure and blank rows of `total`.
Html distribution_section(std::span<const LabelCount> labels, const Distribution& total,
                          bool multi_label);

/// The shares of the labels in each group.
Html groups_section(const Summary& summary, const Model& model, std::string_view column);

}  // namespace bayesift::report
