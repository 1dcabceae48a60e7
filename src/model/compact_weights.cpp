#include "model/compact_weights.hpp"

#include <cmath>

#include "count/row_buffer.hpp"
#include "model/weight_packer.hpp"
#include "text/negation.hpp"

namespace bayesift {

double count_as_steps(double count) {
  const double half = std::ceil(count / 2);
  return 2 * half == count ? -half : half;
}

std::vector<FamilyWeights> expand_weights(const CountTable& table, const Description& description) {
  const unsigned longest = longest_phrase(description.options);
  std::vector<ListedWeights> listed(longest + 1);
  std::vector<ClassCount> weights;
  table.for_each_feature([&](const CountedFeature& feature) {
    const bool is_negated = table.key_of(feature.words().first(1)) == word_key(kNegationMark);
    require_well_formed(is_negated || feature.length() <= longest);
    // A word without weights is still a known word.
    if (feature.counts().empty() && (is_negated || feature.length() > 1)) return;
    weights.clear();
    for (const auto [class_index, count] : feature.counts()) {
      weights.push_back({class_index, count_as_steps(count) * description.weight_step});
    }
    listed[is_negated ? longest : feature.length() - 1].add(table.key_of(feature.words()), weights);
  });
  if (listed.back().is_empty()) listed.pop_back();

  std::vector<FamilyWeights> families;
  families.reserve(listed.size());
  for (ListedWeights& family : listed) {
    families.push_back(std::move(family).pack(description.classes.size(), {.threads = 1}));
  }
  return families;
}

}  // namespace bayesift
