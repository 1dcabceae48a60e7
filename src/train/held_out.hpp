#pragma once

#include <span>
#include <vector>

#include "count/class_sums.hpp"
#include "train/shortlister.hpp"
#include "train/views.hpp"

namespace bayesift {

/// Scores training rows by every view, as a model trained without their group would. One for each
/// thread.
class HeldOutScorer {
 public:
  /// The arguments must outlive the scorer.
  HeldOutScorer(const TrainingSet& set, const Families& families, const Views& views);

  /// Takes the rows of `group` out, in place of any that were taken out before.
  void hold_out(std::span<const CountedRow> group);

  /// Whether each class of `row` has other rows than those that are held out.
  bool can_be_judged(const CountedRow& row) const;

  /// The scores of a row that is held out, class after class, valid until the next call. With
  /// `sampled` classes, only those and a shortlist of the likeliest get scores.
  std::span<const float> score(const CountedRow& row, std::span<const std::uint32_t> sampled = {});

  /// All the classes that got scores then, if there was a shortlist.
  std::span<const std::uint32_t> shortlist() const { return shortlist_; }

  /// The share of that row's words that other rows have too.
  double known() const { return known_; }

 private:
  /// Adds up the weights of the rows of the group, as `weight_of` gives them, in `sums`.
  template <class WeightOf>
  Removal sum_up(ClassSums& sums, WeightOf weight_of) const;
  bool could_be_counted(const CountedRow& row, std::span<const Matches> matches) const;
  double share_of_known_words(const CountedRow& row, const Matches& words, double removed);

  const TrainingSet& set_;
  const Families& families_;
  const Views& views_;
  std::vector<View::Scorer> scorers_;
  FeatureFinder finder_;
  CellReader cells_;
  Shortlister shortlister_;

  std::span<const CountedRow> group_;
  ClassSums removed_;
  ClassSums removed_cells_;
  Removal removal_;

  Buffer<Key> keys_;
  std::vector<std::uint32_t> grams_;
  /// For each word of the latest row, whether other rows have it too.
  std::vector<std::uint8_t> is_known_;
  std::vector<float> scores_;
  std::span<const std::uint32_t> shortlist_;
  double known_ = 0;
};

}  // namespace bayesift
