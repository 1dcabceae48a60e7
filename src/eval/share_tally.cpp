#include "eval/share_tally.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "model/label_mix.hpp"

namespace bayesift {
namespace {

/// The classes of the question whether a row has a label.
enum Answer : std::uint32_t { kNo, kYes };

}  // namespace

ShareTally::ShareTally(const Model& model) : multi_label_(model.options().multi_label) {
  const auto estimate = model.estimate();
  const std::uint64_t rows = estimate ? estimate->rows : model.rows();
  const std::vector<double> mix = training_mix(model);
  if (!multi_label_) {
    questions_.push_back({ShareEstimator(mix, rows), LikelihoodTally(mix.size())});
    return;
  }
  for (const double share : mix) {
    questions_.push_back({ShareEstimator(std::array{1 - share, share}, rows), LikelihoodTally(2)});
  }
}

void ShareTally::add(std::uint32_t group, std::span<const Guess> likelihoods,
                     std::uint64_t weight) {
  if (!multi_label_) return questions_[0].tally.add(group, likelihoods, weight);
  for (const auto [label, ratio] : likelihoods) {
    const std::array<Guess, 2> both{
        {{kNo, std::min(1 / ratio, 1.0)}, {kYes, std::min(ratio, 1.0)}}};
    questions_[label].tally.add(group, both, weight);
  }
}

std::vector<std::vector<Shares>> ShareTally::Question::estimate(
    std::span<const Partition> partitions) const {
  std::vector<std::vector<Shares>> all;
  for (const Partition& partition : partitions) {
    const std::vector<Partition::Part>& parts = partition.parts;
    std::vector<Observed> observed = tally.gather(partition.part_of_group, parts.size());
    for (std::size_t part = 0; part < parts.size(); ++part) {
      observed[part].rows = parts[part].rows;
      observed[part].unknown = parts[part].unknown;
    }
    std::vector<Shares> shares;
    if (all.empty()) shares.push_back(estimator.whole(observed[0]));
    while (shares.size() < parts.size()) {
      const std::uint32_t whole = parts[shares.size()].whole;
      const auto end = std::ranges::upper_bound(parts, whole, {}, &Partition::Part::whole);
      const std::size_t count = end - parts.begin() - shares.size();
      std::ranges::move(
          estimator.parts(all.back()[whole], std::span(observed).subspan(shares.size(), count),
                          partition.kind),
          std::back_inserter(shares));
    }
    all.push_back(std::move(shares));
  }
  return all;
}

std::vector<std::vector<Shares>> ShareTally::estimate(std::span<const Partition> partitions) const {
  if (!multi_label_) return questions_[0].estimate(partitions);
  std::vector<std::vector<Shares>> all;
  for (const Partition& partition : partitions) all.emplace_back(partition.parts.size());
  for (std::uint32_t label = 0; label < questions_.size(); ++label) {
    const auto answers = questions_[label].estimate(partitions);
    for (std::size_t depth = 0; depth < all.size(); ++depth) {
      for (std::size_t part = 0; part < all[depth].size(); ++part) {
        Shares& shares = all[depth][part];
        shares.classes.push_back(label);
        shares.estimates.push_back(answers[depth][part].of(kYes));
        shares.shift = std::max(shares.shift, answers[depth][part].shift);
      }
    }
  }
  return all;
}

}  // namespace bayesift
