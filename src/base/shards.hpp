#pragma once

#include <algorithm>
#include <cstddef>

#include <vector>

namespace bayesift {

/// Items that stand together and make one task.
struct Shard {
  std::size_t begin;
  std::size_t end;

  std::size_t size() const { return end - begin; }
};

/// Cuts `items` into shards that each cost about `target`. The cuts do not depend on the number of
/// threads, so results that are put together in shard order do not either.
template <class Cost>
std::vector<Shard> cut_shards(std::size_t items, std::size_t target, Cost cost_of) {
  std::vector<Shard> shards;
  for (std::size_t item = 0, begin = 0, cost = 0; item < items; ++item) {
    cost += cost_of(item);
    if (cost < target && item + 1 < items) continue;
    shards.push_back({begin, item + 1});
    begin = item + 1;
    cost = 0;
  }
  return shards;
}

inline std::vector<Shard> cut_shards(std::size_t items, std::size_t items_each) {
  std::vector<Shard> shards;
  for (std::size_t begin = 0; begin < items; begin += items_each) {
    shards.push_back({begin, std::min(items, begin + items_each)});
  }
  return shards;
}

}  // namespace bayesift
