#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "bayesift/rows.hpp"

/// How the cells of a vector column are read, for front ends whose rows come from elsewhere.
namespace bayesift {

/// The most numbers that a vector may have. Training takes time in proportion to their square.
inline constexpr std::size_t kMostVectorSize = 4096;

/// Reads `cell`, a JSON array or a vector as NumPy prints it, into `out`, which has room for one of
/// `column`. An empty cell is a vector of zeros if the row has no `text` either. Returns what is
/// wrong with the cell, and the remedy, if it cannot be read.
std::optional<std::string> read_vector(std::string_view cell, std::string_view text,
                                       const VectorColumn& column, std::span<float> out);

/// How many numbers the vector in `cell` has, or 0 if it is none.
std::size_t size_of_vector(std::string_view cell);

/// What to say where the vectors of `column` are missing: "the model needs each row's vector...".
std::string need_of_vectors(const VectorColumn& column);

}  // namespace bayesift
