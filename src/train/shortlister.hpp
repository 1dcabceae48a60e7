#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "count/class_sums.hpp"
#include "train/view.hpp"

namespace bayesift {

/// Picks, of very many classes, the few that a held-out row may belong to, in time that does not
/// follow the number of classes. One for each thread.
class Shortlister {
 public:
  /// Whether the rows of `set` have so many classes, and only text to be judged by.
  static bool suits(const TrainingSet& set);

  /// The arguments must outlive it.
  Shortlister(const TrainingSet& set, const Families& families);

  /// The classes that have most of the row's rarer features, the largest classes, those of the
  /// row's group, and `others`. They ascend, and are valid until the next call.
  std::span<const std::uint32_t> of(const HeldOutRow& row, std::span<const std::uint32_t> others);

 private:
  void vote(const Family& family, std::span<const std::uint32_t> vectors, double votes);

  const Families& families_;
  std::vector<std::uint32_t> largest_;
  ClassSums votes_;
  std::vector<std::uint32_t> list_;
};

}  // namespace bayesift
