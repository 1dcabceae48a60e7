#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "bayesift/predictions.hpp"

namespace bayesift {

/// Sums are of integers, so that they do not depend on the order of their terms.
using ExactSum = unsigned __int128;

/// What a model saw in some rows. Rows with much the same likelihoods make one bin.
struct Observed {
  struct Bin {
    /// Its part of the weight of all the bins.
    double share;
    /// Where its likelihoods end. They start where those of the bin before end.
    std::size_t end;
  };

  /// The classes that have a likelihood in any bin, ascending.
  std::vector<std::uint32_t> classes;
  std::vector<Bin> bins;
  /// Their class indices are into `classes`.
  std::vector<Guess> likelihoods;

  /// How many rows of equal weight would tell as much as those in the bins.
  double rows = 0;
  /// The share of the rows with text that are in no bin, as the model knows nothing in them.
  double unknown = 0;
};

/// The likelihoods of any number of rows, in a bounded number of bins for each group. A row's bin
/// goes by its best class, its second best, and how many times as likely the best is.
class LikelihoodTally {
 public:
  static constexpr int kGroupBits = 20;

  explicit LikelihoodTally(std::size_t classes) : classes_(classes) {}

  /// `likelihoods` is as in Prediction, and not empty. `weight` is in any fixed unit.
  void add(std::uint32_t group, std::span<const Guess> likelihoods, std::uint64_t weight);

  /// For each set of groups, its bins. `set_of_group` has a number below `sets` for each group.
  /// Observed::rows and Observed::unknown are left to the caller.
  std::vector<Observed> gather(std::span<const std::uint32_t> set_of_group, std::size_t sets) const;

 private:
  /// One look-up serves this many classes.
  static constexpr std::size_t kBlock = 64;

  struct Block {
    /// A bit for each class that has occurred.
    std::uint64_t present = 0;
    /// There is one for each of those bits, in order.
    std::vector<ExactSum> sums;
  };

  std::uint64_t bin_of(std::span<const Guess> likelihoods) const;

  std::size_t classes_;
  /// By group, bin and block of classes, from the high bits down.
  boost::unordered_flat_map<std::uint64_t, Block> sums_;
};

}  // namespace bayesift
