#pragma once

#include <bit>
#include <cmath>
#include <span>

#include "base/spool.hpp"
#include "count/key_numbers.hpp"
#include "train/families.hpp"

namespace bayesift {

/// Entries are stored and read this many at a time, as one common word may start a million phrases.
inline constexpr std::size_t kEntriesPerPart = 8192;

/// Some features that were added to a list in a row.
struct ListPart {
  std::size_t list;
  /// The bytes of their entries.
  StoredBytes entries;
};

/// The features of one family that one worker has come across.
struct alignas(64) FeatureList {
  void add(Key key, std::span<const ClassCount> counts, double total) {
    std::uint32_t vector = vectors.size();
    if (shares_vectors) {
      Key hash = static_cast<float>(total) >= svm_floor ? key : 0;
      for (const auto [class_index, count] : counts) {
        hash = phrase_key(hash + class_index, std::bit_cast<Key>(count));
      }
      vector = vector_by_counts.number(hash);
    }
    entries.push_back({key, vector});
    if (vector < vectors.size()) return;
    for (const auto [class_index, count] : counts) {
      vectors.cells.push_back({class_index, static_cast<float>(count)});
    }
    vectors.end_vector(static_cast<float>(total));
  }

  /// Moves out the entries that were added since the last call. `list` is this list's number.
  ListPart take_part(std::size_t list, Spool& spool);

  bool shares_vectors;
  /// A feature with such a total is in the SVM, and so has a vector of its own all the same.
  float svm_floor = HUGE_VALF;
  Buffer<IndexEntry> entries = {};
  SparseVectors vectors = {};
  /// If vectors are shared, this numbers them by a hash of their counts.
  KeyNumbers vector_by_counts = KeyNumbers();
};

/// Fills in `family`, whose floor is set, with the features of `parts` in that order.
void join_lists(std::span<FeatureList> lists, std::span<const ListPart> parts, std::size_t classes,
                Family& family);

}  // namespace bayesift
