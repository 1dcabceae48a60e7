#include "train/shortlister.hpp"

#include <algorithm>
#include <numeric>

namespace bayesift {
namespace {

/// A feature of more classes than this does not vote, and a set of fewer needs no shortlist.
constexpr std::size_t kManyClasses = 256;
constexpr std::size_t kMostVoted = 32;
constexpr std::size_t kLargestClasses = 8;
/// A word has several grams, which mostly say what it says.
constexpr double kVotesOfGram = 0.25;

}  // namespace

bool Shortlister::suits(const TrainingSet& set) {
  return set.classes() > kManyClasses && !set.options.multi_label &&
         set.kept->list.cells.size() == 0;
}

Shortlister::Shortlister(const TrainingSet& set, const Families& families)
    : families_(families), largest_(set.classes()), votes_(set.classes()) {
  std::iota(largest_.begin(), largest_.end(), 0);
  std::ranges::stable_sort(largest_, std::greater(), [&](auto c) { return set.class_weights[c]; });
  largest_.resize(std::min(largest_.size(), kLargestClasses));
}

std::span<const std::uint32_t> Shortlister::of(const HeldOutRow& row,
                                               std::span<const std::uint32_t> others) {
  for (std::size_t family = 0; family < row.matches.size(); ++family) {
    vote(families_.all[family], row.matches[family].values, 1);
  }
  for (const std::uint32_t word : row.matches[0].values) {
    vote(families_.all.back(), families_.grams_of(word), kVotesOfGram);
  }
  vote(families_.all.back(), row.grams_of_unknown_words, kVotesOfGram);
  const std::span<ClassCount> votes = votes_.take();
  const std::span best = votes.first(std::min(votes.size(), kMostVoted));
  std::ranges::partial_sort(votes, best.end(), [](const ClassCount& a, const ClassCount& b) {
    return a.count != b.count ? a.count > b.count : a.class_index < b.class_index;
  });

  list_ = largest_;
  list_.insert(list_.end(), others.begin(), others.end());
  for (const ClassCount& one : best) list_.push_back(one.class_index);
  for (const ClassCount& one : row.removal.classes) list_.push_back(one.class_index);
  std::ranges::sort(list_);
  list_.erase(std::unique(list_.begin(), list_.end()), list_.end());
  return list_;
}

void Shortlister::vote(const Family& family, std::span<const std::uint32_t> vectors, double votes) {
  for (const std::uint32_t vector : vectors) {
    if (family.counts[vector].size() > kManyClasses) continue;
    const double each = votes / family.counts.heads[vector].total;
    for (const auto [c, count] : family.counts[vector]) votes_.add(c, each * count);
  }
}

}  // namespace bayesift
