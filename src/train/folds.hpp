#pragma once

#include <vector>

#include "train/row_groups.hpp"

namespace bayesift {

/// For a view that cannot subtract a row, the grouped rows to leave out of each of its trainings on
/// the first `count` groups: none at first, and then each fifth, as far as `held_out` groups go.
inline std::vector<Shard> list_folds(const RowGroups& groups, std::size_t count,
                                     std::size_t held_out) {
  constexpr std::size_t kFolds = 5;
  std::vector<Shard> folds = {{0, 0}};
  for (const Shard fold : cut_shards(held_out, (count + kFolds - 1) / kFolds)) {
    folds.push_back({groups.starts[fold.begin], groups.starts[fold.end]});
  }
  return folds;
}

}  // namespace bayesift
