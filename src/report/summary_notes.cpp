#include "report/summary_notes.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/strings.hpp"
#include "eval/share_tally.hpp"
#include "model/label_mix.hpp"
#include "report/html.hpp"

namespace bayesift::report {
namespace {

/// A smaller change in the share of words known, or in the mean confidence, is usual in new texts.
constexpr double kUsualChange = 0.04;
/// What is expected of a model that has no record of its held-out rows.
constexpr double kLeastKnown = 0.6;
/// The standard deviation of either figure among rows is seldom above this.
constexpr double kRowDeviation = 0.15;
constexpr double kDeviations = 3;
/// A share has clearly moved if training's is this many times as far off as its interval's end.
constexpr double kClearMove = 1.5;
constexpr std::size_t kGroupsNamed = 3;
constexpr std::size_t kLongestName = 60;

double mean_by(const Shares& shares, const std::vector<double>& by_class) {
  double mean = 0;
  for (std::size_t at = 0; at < shares.classes.size(); ++at) {
    mean += shares.estimates[at].share * by_class[shares.classes[at]];
  }
  return mean;
}

}  // namespace

std::string why_no_estimate(const Model& model) {
  const std::string_view start =
      "These are counts of the labels given, not estimates of true shares";
  if (!tunes_itself(model.options().kind)) {
    return fmt::format(
        "{}: the probabilities of a {} model are not calibrated. For estimates, train with --kind "
        "auto.",
        start, name_of(model.options().kind));
  }
  if (model.schema().rows_were_chosen) {
    return fmt::format(
        "{}: the model learned from rows that were chosen for being hard. For estimates, train on "
        "a random sample of rows.",
        start);
  }
  if (model.options().multi_label && model.classes().size() > ShareTally::kMostSeparateLabels) {
    return fmt::format("{}: with several labels a row, those are made for at most {} labels.",
                       start, ShareTally::kMostSeparateLabels);
  }
  return "";
}

std::string how_mix_moved(const Model& model, const Shares& now) {
  if (now.shift < 0.5) return "";
  const std::vector<double> training = training_mix(model);
  // The label that has changed most for its size is the one that people ask about.
  std::optional<std::uint32_t> moved;
  double most = 0;
  for (std::uint32_t c = 0; c < training.size(); ++c) {
    const double then = training[c];
    const ShareEstimate estimate = now.of(c);
    const double change = std::abs(estimate.share - then) / std::sqrt(then + estimate.share);
    const double end = then < estimate.share ? estimate.low : estimate.high;
    const bool is_clear =
        std::abs(then - estimate.share) > kClearMove * std::abs(end - estimate.share);
    if (!is_clear || change <= most) continue;
    moved = c;
    most = change;
  }
  if (!moved) return "";
  return fmt::format(
      "The mix of labels has moved from training's: \"{}\" was {} there, and is about {} here. The "
      "estimates allow for that; the counts of labels given do not.",
      model.classes()[*moved].label, percent(training[*moved]), percent(now.of(*moved).share));
}

DriftCheck::DriftCheck(const Model& model) : reads_only_text_(!model.schema().has_cells()) {
  const std::optional<Estimate> estimate = model.estimate();
  if (!estimate) return;
  // A class that had no held-out row says nothing of what to expect, and so expects the least.
  for (const ClassEstimate& own : estimate->classes) {
    has_every_class_ = has_every_class_ && own.rows > 0;
    known_.push_back(own.rows > 0 ? own.known : 0);
    confidences_.push_back(own.rows > 0 ? own.confidence : 0);
  }
}

std::string DriftCheck::sign_of(const LabelTally& rows, const Shares& shares, bool is_total) const {
  const double allowed =
      kUsualChange + kDeviations * kRowDeviation / std::sqrt(rows.effective_rows());
  if (known_.empty()) {
    if (!reads_only_text_ || rows.mean_known() >= kLeastKnown - allowed) return "";
    return fmt::format("it knows only {} of their words", percent(rows.mean_known()));
  }
  if (const double known = mean_by(shares, known_); rows.mean_known() < known - allowed) {
    return fmt::format("it knows {} of their words, against {} in training",
                       percent(rows.mean_known()), percent(known));
  }
  // Much longer texts make a model too sure. But a group may well hold just the clear cases.
  const double sure = mean_by(shares, confidences_);
  if (rows.mean_confidence() < sure - allowed ||
      (is_total && has_every_class_ && rows.mean_confidence() > sure + allowed)) {
    return fmt::format("it is {} sure of them on average, against {} in training",
                       percent(rows.mean_confidence()), percent(sure));
  }
  return "";
}

std::string DriftCheck::how_unlike(const LabelTally& rows, const Shares& shares,
                                   bool is_total) const {
  const std::string sign = sign_of(rows, shares, is_total);
  if (sign.empty()) return "";
  return fmt::format(
      "These texts look unlike those that the model was trained on: {}. Do not trust the estimates "
      "or their intervals. Label some of these rows, and evaluate or update the model with them.",
      sign);
}

std::string unlike_groups(std::span<const Group> groups) {
  std::string names;
  std::size_t count = 0;
  for (const Group& group : groups) {
    if (!group.distribution.unlike_training || ++count > kGroupsNamed) continue;
    names += fmt::format("{}\"{}\"", count > 1 ? ", " : "",
                         group.value.substr(0, character_start(group.value, kLongestName)));
  }
  if (count == 0) return "";
  return fmt::format(
      "The texts of {} look unlike those that the model was trained on, so do not trust the "
      "estimates there: {}{}.",
      counted(count, "group"), names, count > kGroupsNamed ? " and more" : "");
}

}  // namespace bayesift::report
