#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "base/memory.hpp"

namespace bayesift {

/// Counts by word number and label, for models without phrases. The first words and labels, which
/// take nearly every hit, have a dense matrix; the rest a map, so that memory follows non-zero
/// counts.
class WordCounts {
 public:
  /// Adds `weight` for each of `words`, all of which are below `vocabulary`.
  void add(std::span<const std::uint32_t> words, std::size_t vocabulary, std::uint32_t label,
           double weight);

  /// About the most memory that it will take, freezing included.
  std::size_t bytes() const { return dense_.size() * sizeof(double) + sparse_.size() * 56; }

  /// Call once, after the last add and before for_each.
  void freeze();

  void prefetch(std::uint32_t word) const {
    if (word < dense_words_) __builtin_prefetch(&dense_[word * dense_labels_]);
  }

  /// Calls `visit(label, count)` for the counts of `word`, and for some that are 0, which costs
  /// less than telling them apart. A word beyond the vocabulary has none.
  template <class Visit>
  void for_each(std::size_t word, Visit visit) const {
    for (std::uint32_t label = 0; word < dense_words_ && label < used_labels_; ++label) {
      visit(label, dense_[word * dense_labels_ + label]);
    }
    if (word + 1 >= rest_starts_.size()) return;
    for (std::size_t i = rest_starts_[word]; i < rest_starts_[word + 1]; ++i) {
      visit(rest_[i].first, rest_[i].second);
    }
  }

 private:
  void grow_dense(std::size_t words, std::size_t labels);

  Buffer<double> dense_;
  std::size_t dense_words_ = 0;
  std::size_t dense_labels_ = 2;
  std::uint32_t used_labels_ = 0;
  /// By word in the high half of the key and label in the low.
  boost::unordered_flat_map<std::uint64_t, double> sparse_;
  /// What `sparse_` held, by word.
  std::vector<std::pair<std::uint32_t, double>> rest_;
  std::vector<std::size_t> rest_starts_;
};

}  // namespace bayesift
