#include "train/listing.hpp"

namespace bayesift {
namespace {

constexpr std::uint32_t kNoRow = UINT32_MAX;
/// Features this common get first pick of the index's slots.
constexpr float kCommonTotal = 6;

/// Gives the rows of several listings their places in one family, in the order of first use.
class RowJoiner {
 public:
  RowJoiner(std::span<const Listing> listings, FeatureRows& rows)
      : listings_(listings), rows_(rows) {
    std::size_t heads = 1;
    std::size_t cells = 0;
    for (const Listing& listing : listings) {
      places_.emplace_back(listing.rows.size(), kNoRow);
      heads += listing.rows.size();
      cells += listing.rows.cells.size();
    }
    if (cells > UINT32_MAX) {
      throw DataError("there are over 4 billion counts to score. Limit them with --min-count.");
    }
    rows.heads.reserve(heads);
    rows.cells.reserve(cells);
  }

  std::uint32_t place_of(std::size_t listing, std::uint32_t row) {
    std::uint32_t& place = places_[listing][row];
    if (place != kNoRow) return place;
    const Listing& from = listings_[listing];
    place =
        from.shares_rows ? place_by_counts_.number(from.row_by_counts.keys()[row]) : rows_.size();
    if (place == rows_.size()) {
      for (const Cell cell : from.rows[row]) rows_.cells.push_back(cell);
      rows_.end_feature(from.rows.heads[row].total);
    }
    return place;
  }

 private:
  std::span<const Listing> listings_;
  FeatureRows& rows_;
  std::vector<Buffer<std::uint32_t>> places_;
  KeyNumbers place_by_counts_;
};

}  // namespace

void join_listings(std::span<Listing> listings, std::span<const ListingRun> runs,
                   std::size_t classes, Family& family) {
  const auto floor = static_cast<float>(family.floor);
  const auto entries_of = [&](const ListingRun& run) {
    return std::span(listings[run.listing].entries)
        .subspan(run.features.begin, run.features.size());
  };
  RowJoiner joiner(listings, family.rows);
  family.sharers.assign(family.rows.heads.capacity(), 0);
  for (const ListingRun& run : runs) {
    for (IndexEntry& entry : entries_of(run)) {
      entry.value = joiner.place_of(run.listing, entry.value);
      family.sharers[entry.value] += family.rows.heads[entry.value].total >= floor;
    }
    if (std::isinf(listings[0].svm_floor)) continue;
    std::ranges::copy_if(entries_of(run), std::back_inserter(family.svm_features),
                         [&](IndexEntry entry) {
                           return family.rows.heads[entry.value].total >= listings[0].svm_floor;
                         });
  }
  family.sharers.resize(family.rows.size());

  family.class_totals.assign(classes, 0);
  for (std::size_t row = 0; row < family.rows.size(); ++row) {
    const double sharers = family.sharers[row];
    family.vocabulary += family.sharers[row];
    for (const auto [class_index, count] : family.rows[row])
      family.class_totals[class_index] += sharers * count;
  }

  family.index = IndexBuilder(family.vocabulary);
  Buffer<IndexEntry> chosen;
  for (const bool common : {true, false}) {
    for (const ListingRun& run : runs) {
      IndexEntry* next = at_least(chosen, run.features.size() + 1);
      for (const IndexEntry& entry : entries_of(run)) {
        const float total = family.rows.heads[entry.value].total;
        *next = entry;
        next +=
            static_cast<int>(total >= floor) & static_cast<int>((total >= kCommonTotal) == common);
      }
      family.index.insert({chosen.data(), next});
    }
  }
}

}  // namespace bayesift
