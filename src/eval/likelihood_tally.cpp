#include "eval/likelihood_tally.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace bayesift {
namespace {

constexpr int kBlockBits = 19;
constexpr int kGroupShift = 64 - LikelihoodTally::kGroupBits;
constexpr std::uint64_t kBlockMask = (std::uint64_t{1} << kBlockBits) - 1;
constexpr std::uint64_t kPlaceMask = (std::uint64_t{1} << kGroupShift) - 1;

/// The lead of the best class is binned by its doublings, up to this many.
constexpr int kMostDoublings = 8;
/// With more classes than this, bins do not tell second bests apart, and span several doublings.
constexpr std::size_t kMostPairedClasses = 8;
constexpr int kCoarseDoublings = 3;
constexpr double kUnitsPerRow = 1 << 24;

/// Turns sums and the model's class indices into shares and indices of its own.
void normalise(Observed& observed) {
  for (const Guess& one : observed.likelihoods) observed.classes.push_back(one.class_index);
  std::ranges::sort(observed.classes);
  observed.classes.erase(std::unique(observed.classes.begin(), observed.classes.end()),
                         observed.classes.end());
  observed.classes.shrink_to_fit();
  double total = 0;
  std::size_t at = 0;
  for (Observed::Bin& bin : observed.bins) {
    const auto own = std::span(observed.likelihoods).subspan(at, bin.end - at);
    for (const Guess& one : own) bin.share += one.probability;
    for (Guess& one : own) {
      one.class_index =
          std::ranges::lower_bound(observed.classes, one.class_index) - observed.classes.begin();
      one.probability /= bin.share;
    }
    total += bin.share;
    at = bin.end;
  }
  for (Observed::Bin& bin : observed.bins) bin.share /= total;
}

}  // namespace

std::uint64_t LikelihoodTally::bin_of(std::span<const Guess> likelihoods) const {
  Guess best{0, 0};
  Guess second{0, 0};
  for (const Guess& one : likelihoods) {
    if (one.probability > second.probability) second = one;
    if (second.probability > best.probability) std::swap(best, second);
  }
  // The best is 1, so the second has as many leading zeros as the lead has doublings.
  const auto fraction = static_cast<unsigned>(second.probability * ((1 << kMostDoublings) - 0.01));
  const int doublings = kMostDoublings - static_cast<int>(std::bit_width(fraction));
  if (classes_ > kMostPairedClasses) {
    return std::uint64_t{best.class_index} * (kMostDoublings + 1) + doublings / kCoarseDoublings;
  }
  const std::uint32_t rival = doublings < kMostDoublings ? second.class_index : 0;
  return (best.class_index * classes_ + rival) * (kMostDoublings + 1) + doublings;
}

void LikelihoodTally::add(std::uint32_t group, std::span<const Guess> likelihoods,
                          std::uint64_t weight) {
  double total = 0;
  for (const Guess& one : likelihoods) total += one.probability;
  const double units = kUnitsPerRow / total;
  const std::uint64_t key = std::uint64_t{group} << kGroupShift | bin_of(likelihoods) << kBlockBits;
  for (auto one = likelihoods.begin(); one != likelihoods.end();) {
    const std::uint32_t block = one->class_index / kBlock;
    auto& [present, sums] = sums_[key | block];
    for (; one != likelihoods.end() && one->class_index / kBlock == block; ++one) {
      const std::uint64_t bit = std::uint64_t{1} << one->class_index % kBlock;
      const std::size_t place = std::popcount(present & (bit - 1));
      if ((present & bit) == 0) sums.insert(sums.begin() + place, 0);
      present |= bit;
      sums[place] += ExactSum{weight} * static_cast<std::uint32_t>(one->probability * units);
    }
  }
}

std::vector<Observed> LikelihoodTally::gather(std::span<const std::uint32_t> set_of_group,
                                              std::size_t sets) const {
  std::vector<std::pair<std::uint64_t, const Block*>> entries;
  entries.reserve(sums_.size());
  for (const auto& [key, sums] : sums_) {
    const std::uint64_t set = set_of_group[key >> kGroupShift];
    entries.emplace_back(set << kGroupShift | (key & kPlaceMask), &sums);
  }
  std::ranges::sort(entries, {}, [](const auto& entry) { return entry.first; });

  std::vector<Observed> all(sets);
  for (auto entry = entries.begin(); entry != entries.end();) {
    const std::uint64_t key = entry->first;
    std::array<ExactSum, kBlock> sums{};
    for (; entry != entries.end() && entry->first == key; ++entry) {
      std::uint64_t rest = entry->second->present;
      for (const ExactSum sum : entry->second->sums) {
        sums[std::countr_zero(rest)] += sum;
        rest &= rest - 1;
      }
    }
    Observed& observed = all[key >> kGroupShift];
    for (std::size_t lane = 0; lane < kBlock; ++lane) {
      if (sums[lane] == 0) continue;
      observed.likelihoods.push_back(
          {static_cast<std::uint32_t>((key & kBlockMask) * kBlock + lane),
           static_cast<double>(sums[lane])});
    }
    if (entry == entries.end() || entry->first >> kBlockBits != key >> kBlockBits) {
      observed.bins.push_back({0, observed.likelihoods.size()});
    }
  }
  for (Observed& observed : all) normalise(observed);
  return all;
}

}  // namespace bayesift
