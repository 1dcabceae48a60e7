#pragma once

#include <span>
#include <string>
#include <vector>

#include "bayesift/model.hpp"
#include "bayesift/summary.hpp"
#include "eval/shares.hpp"
#include "report/label_tally.hpp"

/// What a summary says in words. Each returns an empty string if there is nothing to say.
namespace bayesift::report {

std::string why_no_estimate(const Model& model);

std::string how_mix_moved(const Model& model, const Shares& now);

/// Compares what the model made of some rows with what it made of its held-out training rows, in
/// the mix of labels that these are thought to have.
class DriftCheck {
 public:
  explicit DriftCheck(const Model& model);

  std::string how_unlike(const LabelTally& rows, const Shares& shares, bool is_total) const;

 private:
  std::string sign_of(const LabelTally& rows, const Shares& shares, bool is_total) const;

  bool reads_only_text_;
  /// Whether each class had held-out rows.
  bool has_every_class_ = true;
  /// These are by true class, and empty if the model did not record them.
  std::vector<double> known_;
  std::vector<double> confidences_;
};

/// Names the first few groups that are unlike training.
std::string unlike_groups(std::span<const Group> groups);

}  // namespace bayesift::report
