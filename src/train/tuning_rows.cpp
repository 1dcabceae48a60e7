#include "train/tuning_rows.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

namespace bayesift {

std::vector<TuningRow> place_rows(std::span<const SampledRow> sample, const ClassTallies& classes,
                                  const Options& options) {
  const std::vector<std::string_view> keys = keys_of(classes);
  const auto indices_of = [&](std::string_view cell) {
    std::vector<std::uint32_t> indices;
    for (const auto& [key, spelling] : classes_of_cell(cell, options)) {
      const auto found = std::ranges::lower_bound(keys, key);
      if (found == keys.end() || *found != key) return std::vector<std::uint32_t>();
      indices.push_back(found - keys.begin());
    }
    return indices;
  };
  boost::unordered_flat_map<std::string_view, std::vector<std::uint32_t>> indices_by_cell;
  std::vector<TuningRow> rows;
  for (const SampledRow& row : sample) {
    const auto [entry, is_new] = indices_by_cell.try_emplace(row.label);
    if (is_new) entry->second = indices_of(row.label);
    if (!entry->second.empty()) rows.push_back({&row, row.hash, entry->second});
  }
  return rows;
}

}  // namespace bayesift
