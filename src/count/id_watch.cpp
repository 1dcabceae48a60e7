#include "count/id_watch.hpp"

#include <fmt/core.h>

#include "bayesift/errors.hpp"
#include "bayesift/wording.hpp"

namespace bayesift {
namespace {

/// A catalogue may well have one row for each class, so this many of those are taken.
constexpr std::size_t kMostLoneLabels = 20'000;
/// While rows still come the limit is higher, since a class's second row may be yet to come.
constexpr std::size_t kMostLoneLabelsSoFar = 100'000;
/// Ids may repeat a little too, where rows were copied.
constexpr std::size_t kMostRepeatsOfIds = 1'000;

}  // namespace

void IdWatch::see(std::span<const std::string_view> cells) {
  if (is_satisfied_) return;
  const std::lock_guard lock(mutex_);
  for (const std::string_view cell : cells) {
    if (is_satisfied_) return;
    for_each_row_label(cell, options_, [&](std::string_view label) { note(label); });
    refuse_past(kMostLoneLabelsSoFar);
  }
}

void IdWatch::see(const ClassTallies& classes) {
  const std::lock_guard lock(mutex_);
  for (const auto& [key, tally] : classes) {
    if (is_satisfied_) return;
    for (const auto& [label, rows] : tally.spellings) {
      note(label);
      // One repeat at most, or a large class would vouch for the ids that an update brings.
      if (rows > 1) note(label);
    }
  }
}

void IdWatch::finish() {
  const std::lock_guard lock(mutex_);
  refuse_past(kMostLoneLabels);
}

void IdWatch::note(std::string_view label) {
  const bool is_new = seen_.insert(std::hash<std::string_view>{}(label)).second;
  if (!is_new && ++repeats_ > kMostRepeatsOfIds) is_satisfied_ = true;
}

void IdWatch::refuse_past(std::size_t most_labels) const {
  if (is_satisfied_ || seen_.size() <= most_labels) return;
  throw DataError(fmt::format(
      "the labels{} look like ids: there are over {}, and hardly any comes twice. Check "
      "--label-column. Real classes need two rows each{}.",
      schema_.label.empty() ? "" : fmt::format(" in \"{}\"", schema_.label), grouped(most_labels),
      most_labels == kMostLoneLabels ? "" : ", sorted by label or shuffled"));
}

void refuse_ids(const Rows& rows, const Options& options, const Schema& schema) {
  IdWatch watch(options, schema);
  watch.see(rows.labels);
  watch.finish();
}

}  // namespace bayesift
