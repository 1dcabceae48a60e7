#include "train/feature_list.hpp"

#include <cstring>

namespace bayesift {
namespace {

constexpr std::uint32_t kNoVector = UINT32_MAX;
/// Features this common get first pick of the index's slots.
constexpr float kCommonTotal = 6;

/// Gives the vectors of several lists their places in one family, in the order of first use.
class VectorJoiner {
 public:
  VectorJoiner(std::span<const FeatureList> lists, SparseVectors& vectors)
      : lists_(lists), vectors_(vectors) {
    std::size_t heads = 1;
    std::size_t cells = 0;
    for (const FeatureList& list : lists) {
      places_.emplace_back(list.vectors.size(), kNoVector);
      heads += list.vectors.size();
      cells += list.vectors.cells.size();
    }
    if (cells > UINT32_MAX) {
      throw DataError("there are over 4 billion counts to score. Limit them with --min-count.");
    }
    vectors.heads.reserve(heads);
    vectors.cells.reserve(cells);
  }

  std::uint32_t place_of(std::size_t list, std::uint32_t vector) {
    std::uint32_t& place = places_[list][vector];
    if (place != kNoVector) return place;
    const FeatureList& from = lists_[list];
    place = from.shares_vectors ? place_by_counts_.number(from.vector_by_counts.keys()[vector])
                                : vectors_.size();
    if (place == vectors_.size()) {
      for (const Cell cell : from.vectors[vector]) vectors_.cells.push_back(cell);
      vectors_.end_vector(from.vectors.heads[vector].total);
    }
    return place;
  }

 private:
  std::span<const FeatureList> lists_;
  SparseVectors& vectors_;
  std::vector<Buffer<std::uint32_t>> places_;
  KeyNumbers place_by_counts_;
};

}  // namespace

ListPart FeatureList::take_part(std::size_t list, Spool& spool) {
  ListPart part{list, spool.keep({reinterpret_cast<const char*>(entries.data()),
                                  entries.size() * sizeof(IndexEntry)})};
  entries.clear();
  return part;
}

void join_lists(std::span<FeatureList> lists, std::span<const ListPart> parts, std::size_t classes,
                Family& family) {
  const auto floor = static_cast<float>(family.floor);
  VectorJoiner joiner(lists, family.counts);
  Buffer<char> window;
  Buffer<IndexEntry> room;
  // Their values are places in the family. They are valid until the next call.
  const auto entries_of = [&](const ListPart& part) {
    const std::size_t size = part.entries.size() / sizeof(IndexEntry);
    const std::span entries(at_least(room, size + 1), size);
    if (size == 0) return entries;
    std::memcpy(entries.data(), part.entries.read(0, entries.size_bytes(), window).data(),
                entries.size_bytes());
    for (IndexEntry& entry : entries) entry.value = joiner.place_of(part.list, entry.value);
    return entries;
  };
  family.multiplicity.assign(family.counts.heads.capacity(), 0);
  for (const ListPart& part : parts) {
    const std::span<const IndexEntry> entries = entries_of(part);
    for (const IndexEntry& entry : entries) {
      family.multiplicity[entry.value] += family.counts.heads[entry.value].total >= floor;
    }
    if (std::isinf(lists[0].svm_floor)) continue;
    std::ranges::copy_if(entries, std::back_inserter(family.svm_features), [&](IndexEntry entry) {
      return family.counts.heads[entry.value].total >= lists[0].svm_floor;
    });
  }
  family.multiplicity.resize(family.counts.size());

  family.class_totals.assign(classes, 0);
  for (std::size_t vector = 0; vector < family.counts.size(); ++vector) {
    const double multiplicity = family.multiplicity[vector];
    family.vocabulary += family.multiplicity[vector];
    for (const auto [class_index, count] : family.counts[vector])
      family.class_totals[class_index] += multiplicity * count;
  }

  family.index = IndexBuilder(family.vocabulary);
  for (const bool common : {true, false}) {
    for (const ListPart& part : parts) {
      const std::span<IndexEntry> entries = entries_of(part);
      IndexEntry* next = entries.data();
      for (const IndexEntry entry : entries) {
        const float total = family.counts.heads[entry.value].total;
        *next = entry;
        next +=
            static_cast<int>(total >= floor) & static_cast<int>((total >= kCommonTotal) == common);
      }
      family.index.insert({entries.data(), next});
    }
  }
}

}  // namespace bayesift
