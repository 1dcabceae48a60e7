#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "bayesift/execution.hpp"
#include "bayesift/model.hpp"
#include "bayesift/rows.hpp"
#include "labelling/work.hpp"

/// From the work to models.
namespace bayesift::labelling {

Options options_of(const Work& work);

/// The texts of `rows`, and their labels if they have any.
Dataset rows_of(const Work& work, std::span<const Row> rows);

/// The leading part of `rows` whose texts come to about `bytes`.
std::span<const Row> within(const Work& work, std::span<const Row> rows, std::size_t bytes);

/// Whether over a tenth of the labels are of rows that were chosen, and not drawn at random.
bool rows_were_chosen(const Work& work);

enum class Effort {
  quick,  ///< Learns from the labelled rows alone.
  full,   ///< Also learns from the rows that have no label.
};

/// The model of `rows`, which are labelled. There is none until they have two different answers.
std::optional<Model> fit(const Work& work, std::span<const Row> rows, Effort effort,
                         const Execution& execution);

}  // namespace bayesift::labelling
