#pragma once

#include <bit>
#include <cmath>
#include <span>

#include "count/key_numbers.hpp"
#include "train/families.hpp"

namespace bayesift {

/// The features of one family that one worker has come across.
struct alignas(64) Listing {
  void add(Key key, std::span<const ClassCount> counts, double total) {
    std::uint32_t row = rows.size();
    if (shares_rows) {
      Key hash = static_cast<float>(total) >= svm_floor ? key : 0;
      for (const auto [class_index, count] : counts) {
        hash = phrase_key(hash + class_index, std::bit_cast<Key>(count));
      }
      row = row_by_counts.number(hash);
    }
    entries.push_back({key, row});
    if (row < rows.size()) return;
    for (const auto [class_index, count] : counts) {
      rows.cells.push_back({class_index, static_cast<float>(count)});
    }
    rows.end_feature(static_cast<float>(total));
  }

  bool shares_rows;
  /// A feature with such a total is in the SVM, and so has a row of its own all the same.
  float svm_floor = HUGE_VALF;
  Buffer<IndexEntry> entries = {};
  FeatureRows rows = {};
  /// By a hash of the counts, if rows are shared.
  KeyNumbers row_by_counts = KeyNumbers();
};

/// The features that one task added to a listing.
struct ListingRun {
  std::size_t listing;
  Shard features;
};

/// Fills in `family`, whose floor is set, with the features of `runs` in that order.
void join_listings(std::span<Listing> listings, std::span<const ListingRun> runs,
                   std::size_t classes, Family& family);

}  // namespace bayesift
