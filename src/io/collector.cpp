#include "io/collector.hpp"

#include <fmt/core.h>

#include "io/limits.hpp"
#include "io/messages.hpp"

namespace bayesift::io {
namespace {

constexpr std::size_t kMostLabels = 5000;

/// These follow the order of Warning.
constexpr std::array<std::string_view, kWarnings> kWarningTexts = {
    "cells past the last named column were joined to the text",
    "the header came again and was passed over",
    "a key that the first records lack came up, which only --format jsonl keeps",
    "the record lacks the key of the text, which was taken as empty",
    "the record names no labels, so none was taken to apply",
    "the record lists several texts, and each was taken as a row",
};

}  // namespace

void Collector::hand_in(std::uint64_t chunk, Outcome outcome) {
  const std::lock_guard lock(mutex_);
  has_failure_ |= outcome.error || (outcome.diagnostics.bad_rows > 0 && !skips_bad_rows_);
  waiting_.emplace(chunk, std::move(outcome));
  while (!error_ && !waiting_.empty() && waiting_.begin()->first == entered_) {
    try {
      enter(waiting_.extract(waiting_.begin()).mapped());
      ++entered_;
    } catch (...) {
      has_failure_ = true;
      error_ = std::current_exception();
    }
  }
  entered_more_.notify_all();
}

void Collector::enter(const Outcome& outcome) {
  if (outcome.source != source_) lines_ = 0;
  source_ = outcome.source;
  const auto place = [&](std::uint64_t line) {
    return source_->feed->table().place(lines_ + line);
  };
  try {
    if (outcome.error) std::rethrow_exception(outcome.error);
  } catch (const Unreadable& error) {
    throw DataError(fmt::format("{}: {}", place(0), error.what()));
  }
  SkippedRows& skipped = totals_.skipped;
  for (const Diagnostics::Problem& problem : outcome.diagnostics.problems) {
    if (skipped.examples.size() == Diagnostics::kExamples) break;
    skipped.examples.push_back(fmt::format("{}: {}", place(problem.line), problem.what));
    if (!skips_bad_rows_) throw DataError(skipped.examples[0]);
  }
  skipped.count += outcome.diagnostics.bad_rows;
  for (std::size_t warning = 0; warning < kWarnings; ++warning) {
    const Diagnostics::Tally& tally = outcome.diagnostics.warnings.at(warning);
    Mention& mention = mentions_.at(warning);
    if (mention.rows == 0 && tally.rows > 0) mention.first_place = place(tally.first_line);
    mention.rows += tally.rows;
  }
  for (const std::string& label : outcome.diagnostics.new_labels) {
    if (totals_.labels.size() < kMostLabels) totals_.labels.insert(label);
  }
  totals_.filtered_rows += outcome.diagnostics.filtered_rows;
  totals_.rows += outcome.rows;
  lines_ += outcome.lines;
}

std::optional<std::uint64_t> Collector::wait_for_turn(std::uint64_t chunk) {
  std::unique_lock lock(mutex_);
  entered_more_.wait(lock, [&] { return error_ || entered_ == chunk; });
  if (error_) return std::nullopt;
  return totals_.rows;
}

bool Collector::has_entered(std::uint64_t chunks) {
  const std::lock_guard lock(mutex_);
  return entered_ == chunks;
}

bool Collector::has_failure() {
  const std::lock_guard lock(mutex_);
  return has_failure_;
}

Totals Collector::close() {
  if (error_) std::rethrow_exception(error_);
  for (std::size_t warning = 0; warning < kWarnings; ++warning) {
    const Mention& mention = mentions_.at(warning);
    if (mention.rows == 0) continue;
    totals_.notes.push_back(fmt::format("{}: {} ({} in all).", mention.first_place,
                                        kWarningTexts.at(warning), counted(mention.rows, "row")));
  }
  if (totals_.filtered_rows > 0) {
    totals_.notes.push_back(fmt::format("--where left out {} and kept {}.",
                                        counted(totals_.filtered_rows, "row"),
                                        grouped(totals_.rows)));
  }
  const SkippedRows& skipped = totals_.skipped;
  if (skipped.count > 0) {
    const bool is_all = skipped.count == skipped.examples.size();
    totals_.notes.push_back(fmt::format("skipped {}{}:", counted(skipped.count, "bad row"),
                                        is_all ? "" : ", among them"));
    totals_.notes.insert(totals_.notes.end(), skipped.examples.begin(), skipped.examples.end());
  }
  return std::move(totals_);
}

}  // namespace bayesift::io
