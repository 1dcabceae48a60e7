#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "base/strings.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/summary.hpp"
#include "eval/share_tally.hpp"
#include "report/column_values.hpp"
#include "report/distributions.hpp"
#include "report/summary_notes.hpp"

namespace bayesift {
namespace {

using report::ColumnGroups;
using report::LabelTally;

constexpr std::size_t kMostColumns = 2;
static_assert(Summarizer::kMaxGroups <= 1 << LikelihoodTally::kGroupBits);

/// A number for each column to split by, and 0 for one that there is not.
using Place = std::array<std::uint32_t, kMostColumns>;

/// The rows divided by some of the columns.
struct Level {
  /// The places are in ascending order.
  std::vector<Place> places;
  std::vector<LabelTally> tallies;
  /// This is empty if there are no estimates.
  std::vector<Shares> shares = {};
};

void validate(const SummaryOptions& options) {
  if (options.by.size() > kMostColumns) {
    throw UsageError(fmt::format("--by takes one or two columns, not {}.", options.by.size()));
  }
  const bool has_every = options.every != Period::automatic;
  if (options.by.empty() && (has_every || options.date_order != DateOrder::automatic)) {
    throw UsageError(fmt::format("--{} needs a column of dates. Name it with --by.",
                                 has_every ? "every" : "date-order"));
  }
}

bool reads_column(const Schema& schema, const std::string& name) {
  return std::ranges::count(schema.category, name) + std::ranges::count(schema.numeric, name) +
             std::ranges::count(schema.text, name) >
         0;
}

}  // namespace

class Summarizer::State {
 public:
  State(std::optional<Model> model, std::size_t classes, SummaryOptions options)
      : model_(std::move(model)), options_(std::move(options)), distributions_(classes, model_) {
    validate(options_);
    for (const std::string& name : options_.by) columns_.emplace_back(name, options_);
    if (model_ && options_.no_estimate.empty())
      options_.no_estimate = report::why_no_estimate(*model_);
    if (!model_ || !options_.no_estimate.empty()) return;
    shares_.emplace(*model_);
    drift_.emplace(*model_);
  }

  void add(const Rows& rows, const Predictions& predictions,
           std::span<const std::string_view> groups) {
    if (model_ && rows.size() != predictions.size()) {
      throw UsageError("a summary with estimates needs the rows beside their predictions.");
    }
    Predictions rescored;
    if (shares_ && !predictions.for_summary()) {
      rescored = model_->predict(rows, {.for_summary = true});
    }
    const std::lock_guard lock(mutex_);
    if (columns_.empty() && !groups.empty()) columns_.emplace_back("group", options_);
    if (groups.size() != predictions.size() * columns_.size()) {
      throw DataError(fmt::format("there are {} rows but {} values to split by. Give one a row.",
                                  predictions.size(), groups.size() / columns_.size()));
    }
    for (std::size_t row = 0; row < predictions.size(); ++row) {
      Prediction prediction = predictions[row];
      if (rescored.size() > 0) prediction.likelihoods = rescored[row].likelihoods;
      const std::uint64_t weight = LabelTally::units_of(rows.weight(row));
      const std::uint32_t cell = cell_of(groups.subspan(row * columns_.size(), columns_.size()),
                                         rows.size() > 0 ? rows.texts[row] : "");
      tallies_[cell].add(prediction, weight);
      if (shares_ && weight != 0 && !prediction.likelihoods.empty()) {
        shares_->add(cell, prediction.likelihoods, weight);
      }
    }
  }

  Summary summary() const {
    const std::lock_guard lock(mutex_);
    Summary summary{.total = {}, .groups = {}, .by = options_.by};
    summary.by.resize(columns_.size(), "group");
    std::vector<ColumnGroups> columns;
    for (const report::ColumnValues& values : columns_) {
      columns.push_back(values.groups());
      if (!columns.back().period) continue;
      summary.date_column = columns.size() - 1;
      summary.period = *columns.back().period;
    }
    if (options_.every != Period::automatic && !summary.date_column && !tallies_.empty()) {
      throw DataError(fmt::format(
          "--every needs dates, but the column \"{}\" has other values. Write them as 2024-01-31.",
          summary.by[0]));
    }

    // Periods are estimated within the groups of the other column, so they come last.
    const bool is_swapped = columns.size() == 2 && summary.date_column == 0;
    const auto column_at = [&](std::size_t depth) { return is_swapped ? 1 - depth : depth; };
    std::vector<Place> places(tallies_.size());
    std::vector<Partition> partitions(1);
    std::vector<Level> levels{divide(places, {}, partitions[0])};
    for (std::size_t depth = 0; depth < columns.size() && !places.empty(); ++depth) {
      const std::size_t column = column_at(depth);
      for (const auto& [values, cell] : cells_) {
        places[cell][depth] = columns[column].group_of_value[values[column]];
      }
      levels.push_back(divide(places, levels.back().places, partitions.emplace_back()));
      if (model_) partitions.back().kind = kind_of(columns[column], summary.by[column]);
    }
    if (shares_) {
      auto estimates = shares_->estimate(partitions);
      for (std::size_t depth = 0; depth < levels.size(); ++depth)
        levels[depth].shares = std::move(estimates[depth]);
    }
    describe_total(levels[0], summary);

    const Level& level = levels.back();
    const std::size_t groups = columns.empty() || places.empty() ? 0 : level.places.size();
    summary.groups.reserve(groups);
    for (std::size_t index = 0; index < groups; ++index) {
      Group& group = summary.groups.emplace_back(Group{"", distribution_at(level, index, false)});
      for (std::size_t column = 0; column < columns.size(); ++column) {
        const std::uint32_t number = level.places[index][column_at(column)];
        group.values.push_back(columns[column].names[number]);
        group.value.append(column > 0 ? " / " : "").append(group.values.back());
        if (column == summary.date_column) group.start = columns[column].starts[number];
      }
    }
    if (summary.unlike_training.empty()) {
      summary.unlike_training = report::unlike_groups(summary.groups);
    }
    return summary;
  }

 private:
  /// The index in `tallies_` of the rows with these values.
  std::uint32_t cell_of(std::span<const std::string_view> values, std::string_view text) {
    if (values.empty() && !tallies_.empty()) return 0;
    Place numbers{};
    for (std::size_t column = 0; column < values.size(); ++column) {
      numbers[column] = columns_[column].add(trim(values[column]), text);
    }
    if (const auto found = cells_.find(numbers); found != cells_.end()) return found->second;
    if (tallies_.size() == kMaxGroups) {
      throw DataError(fmt::format(
          "the column to split by has more than {} different values. Name one with fewer in --by.",
          kMaxGroups));
    }
    tallies_.emplace_back();
    return cells_[numbers] = tallies_.size() - 1;
  }

  /// Gathers `tallies_` by their `places`, within the `coarser` ones, and describes that in
  /// `partition`. Without any, there is one empty part.
  Level divide(std::span<const Place> places, std::span<const Place> coarser,
               Partition& partition) const {
    Level level{{places.begin(), places.end()}, {}};
    std::ranges::sort(level.places);
    level.places.erase(std::unique(level.places.begin(), level.places.end()), level.places.end());
    if (places.empty()) level.places.emplace_back();
    level.tallies.resize(level.places.size());
    for (std::size_t cell = 0; cell < places.size(); ++cell) {
      const auto part = std::ranges::lower_bound(level.places, places[cell]) - level.places.begin();
      partition.part_of_group.push_back(part);
      level.tallies[part].add(tallies_[cell]);
    }
    for (std::size_t part = 0; part < level.places.size(); ++part) {
      const LabelTally& tally = level.tallies[part];
      const auto after = std::ranges::upper_bound(coarser, level.places[part]) - coarser.begin();
      partition.parts.push_back({tally.effective_rows() * (1 - tally.unknown()), tally.unknown(),
                                 static_cast<std::uint32_t>(after > 0 ? after - 1 : 0)});
    }
    return level;
  }

  void describe_total(const Level& level, Summary& summary) const {
    summary.total = distribution_at(level, 0, true);
    summary.no_estimate = options_.no_estimate;
    if (!shares_ || !level.tallies[0].has_text()) return;
    summary.unlike_training = drift_->how_unlike(level.tallies[0], level.shares[0], true);
    if (!summary.total.unlike_training)
      summary.mix_moved = report::how_mix_moved(*model_, level.shares[0]);
  }

  GroupKind kind_of(const ColumnGroups& column, const std::string& name) const {
    if (column.is_named_in_texts || reads_column(model_->schema(), name)) {
      return GroupKind::known_to_model;
    }
    return column.period ? GroupKind::periods : GroupKind::other;
  }

  Distribution distribution_at(const Level& level, std::size_t index, bool is_total) const {
    const LabelTally& tally = level.tallies[index];
    const Shares* shares = shares_ ? &level.shares[index] : nullptr;
    Distribution distribution = distributions_.of(tally, shares, is_total);
    distribution.unlike_training = shares != nullptr && tally.has_text() &&
                                   !drift_->how_unlike(tally, *shares, is_total).empty();
    return distribution;
  }

  const std::optional<Model> model_;
  SummaryOptions options_;
  const report::Distributions distributions_;
  /// Both are there if the model's shares can be estimated.
  std::optional<ShareTally> shares_;
  std::optional<report::DriftCheck> drift_;

  mutable std::mutex mutex_;
  std::vector<report::ColumnValues> columns_;
  /// For each combination of values as they were written, its index in `tallies_`.
  boost::unordered_flat_map<Place, std::uint32_t> cells_;
  std::vector<LabelTally> tallies_;
};

Summarizer::Summarizer(const Model& model, SummaryOptions options)
    : state_(std::make_unique<State>(model, model.classes().size(), std::move(options))) {}
Summarizer::Summarizer(std::size_t classes)
    : state_(std::make_unique<State>(std::nullopt, classes, SummaryOptions())) {}
Summarizer::Summarizer(Summarizer&&) noexcept = default;
Summarizer& Summarizer::operator=(Summarizer&&) noexcept = default;
Summarizer::~Summarizer() = default;

void Summarizer::add(const Rows& rows, const Predictions& predictions,
                     std::span<const std::string_view> groups) {
  state_->add(rows, predictions, groups);
}

void Summarizer::add(const Predictions& predictions, std::span<const std::string_view> groups) {
  state_->add({}, predictions, groups);
}

Summary Summarizer::summary() const { return state_->summary(); }

}  // namespace bayesift
