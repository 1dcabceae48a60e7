#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "bayesift/model.hpp"
#include "eval/likelihood_tally.hpp"
#include "eval/shares.hpp"

namespace bayesift {

/// One way of putting the groups of a ShareTally together into parts.
struct Partition {
  struct Part {
    /// These two mean what they do in Observed.
    double rows;
    double unknown;
    /// The part of the partition before that it lies in. Parts are in the order of these.
    std::uint32_t whole;
  };

  std::vector<std::uint32_t> part_of_group;
  std::vector<Part> parts;
  GroupKind kind = GroupKind::other;
};

/// Gathers rows by group, and estimates the true shares of a calibrated model's labels in them.
class ShareTally {
 public:
  /// With several labels a row, each label costs what a whole model of one does.
  static constexpr std::size_t kMostSeparateLabels = 100;

  explicit ShareTally(const Model& model);

  /// Takes the arguments of LikelihoodTally::add.
  void add(std::uint32_t group, std::span<const Guess> likelihoods, std::uint64_t weight);

  /// The shares in each part of each partition. The first partition has one part, and each other
  /// divides the one before it.
  std::vector<std::vector<Shares>> estimate(std::span<const Partition> partitions) const;

 private:
  /// Which class a row has or, with several labels a row, whether it has one of them.
  struct Question {
    ShareEstimator estimator;
    LikelihoodTally tally;

    std::vector<std::vector<Shares>> estimate(std::span<const Partition> partitions) const;
  };

  bool multi_label_;
  std::vector<Question> questions_;
};

}  // namespace bayesift
