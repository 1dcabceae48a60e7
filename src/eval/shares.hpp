#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bayesift/summary.hpp"
#include "eval/likelihood_tally.hpp"

namespace bayesift {

/// The true shares of the labels in some rows. The vectors have an item for each of `classes`.
struct Shares {
  /// The classes are in ascending order. Any other is estimated as `absent`.
  std::vector<std::uint32_t> classes;
  std::vector<ShareEstimate> estimates;
  ShareEstimate absent{};

  /// Times a row's likelihoods and the estimated shares, these give its probabilities among these
  /// rows. Parts of the rows are estimated from there.
  std::vector<double> scales;
  /// From 0 to 1, how far the rows bear out that their mix is not the training mix.
  double shift = 0;

  ShareEstimate of(std::uint32_t class_index) const;
};

/// What sets the parts of some rows apart, which decides what their scores can tell.
enum class GroupKind {
  /// Time. The model cannot have learned a period's mix, so each has its own shift.
  periods,
  /// Something that the model reads, such as a brand in the text. Its probabilities already hold
  /// each part's mix, and a shift on top of them would count that twice. So a part has
  /// none of its own, but its interval allows for one.
  known_to_model,
  /// Anything else. Each part has its own shift, but its interval also allows for none.
  other,
};

/// Estimates true shares by the mean probability, moved toward the maximum-likelihood mix (Saerens
/// et al. 2002) as far as the likelihood ratio supports a shift. docs/shares.md has the method.
class ShareEstimator {
 public:
  /// For a model that was calibrated on `rows` rows with the shares `mix`, which add up to 1.
  ShareEstimator(std::span<const double> mix, std::uint64_t rows);

  Shares whole(const Observed& rows) const;
  /// `parts` divide the rows that `whole` is of.
  std::vector<Shares> parts(const Shares& whole, std::span<const Observed> parts,
                            GroupKind kind) const;

 private:
  class Fit;

  /// Has each period start from a straight line through them all, so that a slow change is not
  /// flattened. There is a fit for each period, in order.
  void follow_trends(const Shares& whole, std::span<const Observed> periods,
                     std::span<Fit> fits) const;

  Shares training_;
  /// The model's probabilities are taken to be as well calibrated as so many rows could make them.
  double calibration_rows_;
};

}  // namespace bayesift
