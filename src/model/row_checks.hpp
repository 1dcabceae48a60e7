#pragma once

#include <vector>

#include "base/shards.hpp"
#include "bayesift/options.hpp"
#include "bayesift/rows.hpp"

namespace bayesift {

/// Throws UsageError unless a model with these `options` can have that `column`.
void validate(const VectorColumn& column, const Options& options);

/// Throws DataError unless `rows` have a cell for each column of `schema`.
void require_columns(const Rows& rows, const Schema& schema);

/// Throws DataError unless `rows` also have labels, and weights and numbers that can be added up.
void require_trainable(const Rows& rows, const Schema& schema, const Options& options);

/// Shards of `rows` that are each worth a task.
std::vector<Shard> shard_rows(const Rows& rows);

}  // namespace bayesift
