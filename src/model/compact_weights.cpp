#include "model/compact_weights.hpp"

#include <cmath>

#include "count/row_buffer.hpp"
#include "model/weight_packer.hpp"

namespace bayesift {

double count_as_steps(double count) {
  const double half = std::ceil(count / 2);
  return 2 * half == count ? -half : half;
}

std::vector<FamilyWeights> expand_weights(const CountTable& table, const Description& description) {
  const std::size_t classes = description.classes.size();
  std::vector<SparseVectors> weights(longest_phrase(description.options));
  std::vector<Buffer<IndexEntry>> entries(weights.size());
  table.for_each_feature([&](const CountedFeature& feature) {
    require_well_formed(feature.length() <= weights.size());
    // A word without weights is still a known word.
    if (feature.counts().empty() && feature.length() > 1) return;
    SparseVectors& family = weights[feature.length() - 1];
    for (const auto [class_index, count] : feature.counts()) {
      const double weight = count_as_steps(count) * description.weight_step;
      family.cells.push_back({class_index, static_cast<float>(weight)});
    }
    entries[feature.length() - 1].push_back(
        {table.key_of(feature.words()), static_cast<std::uint32_t>(family.size())});
    family.end_vector(0);
  });

  std::vector<FamilyWeights> families;
  for (std::size_t family = 0; family < weights.size(); ++family) {
    IndexBuilder index(entries[family].size());
    index.insert(entries[family]);
    UnpackedWeights unpacked(weights[family], classes);
    unpacked.cells = std::move(weights[family].cells);
    PackedWeights packed = pack_weights(unpacked, {.threads = 1});
    packed.family.index_bytes = std::move(index).relabel(packed.values);
    families.push_back(std::move(packed.family));
  }
  return families;
}

}  // namespace bayesift
