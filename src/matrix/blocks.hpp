#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "bayesift/matrix.hpp"
#include "matrix/kernels.hpp"

namespace bayesift::matrix {

/// How many values of `matrix` lie in memory.
std::size_t stored_values(const Matrix& matrix);

/// Whether its blocks are sparse.
bool reads_as_sparse(const Matrix& matrix);

/// Into how many parts a pass over so many values is worth splitting.
std::size_t worthwhile_parts(std::size_t values);

/// Throws UsageError, naming `what`, unless the sizes are equal.
void expect_size(std::string_view what, std::size_t size, std::size_t expected);

/// Visits the rows from `first` up to `last` in order, in blocks that fit the cache. So a value is
/// fetched from memory once, whatever its type, to be converted, checked and used.
void for_each_block(const Matrix& matrix, std::size_t first, std::size_t last,
                    const std::function<void(const Block&)>& visit);

/// The same for all the rows, split evenly into `parts` that are read in parallel.
void for_each_block(const Matrix& matrix, std::size_t parts, std::string_view stage,
                    const Execution& execution,
                    const std::function<void(const Block&, std::size_t part)>& visit);

}  // namespace bayesift::matrix
