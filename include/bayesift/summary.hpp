#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/input.hpp"
#include "bayesift/model.hpp"
#include "bayesift/option_spec.hpp"
#include "bayesift/predictions.hpp"
#include "bayesift/rows.hpp"

namespace bayesift {

/// The share of the rows with text that truly have a label, and its 95% interval. docs/reports.md
/// says what it assumes.
struct ShareEstimate {
  double share;
  double low;
  double high;
};

/// How many rows were given one label, and how many are thought to have it.
struct LabelShare {
  std::uint32_t class_index;  ///< Into Model::classes().
  std::uint64_t rows;
  /// The share is of the weight of all the rows with text, the unsure ones too. A multi-label
  /// model's shares may add up to more than 1.
  double share;
  /// None if no row has text, or if Summary::no_estimate says why not.
  std::optional<ShareEstimate> estimate = {};

  /// The estimate if there is one, or else `share`.
  double best() const { return estimate ? estimate->share : share; }
};

/// How some rows were labelled.
struct Distribution {
  /// The blank ones too.
  std::uint64_t rows = 0;
  /// The rows with text that were given no label.
  std::uint64_t unsure = 0;
  /// The one given most often first, then by index. Labels that are ratings come in their order.
  std::vector<LabelShare> classes;
  std::uint64_t blank = 0;
  /// The share of the unsure rows, measured as LabelShare::share is.
  double unsure_share = 0;
  /// The mean rating, by LabelShare::best, if the labels are 3 to 11 numbers such as stars.
  std::optional<double> mean = {};
  /// Whether the texts are so unlike the model's training that the estimates are not to be trusted.
  bool unlike_training = false;

  /// A label that is not listed has no rows and no estimate.
  LabelShare of(std::uint32_t class_index) const;

  static constexpr std::size_t kMainLabels = 4;
  struct MainLabels {
    std::vector<LabelShare> labels;
    double rest = 0;
  };
  /// The largest few by LabelShare::best and, `with_rest`, the share of all the other labels.
  MainLabels main_labels(bool with_rest) const;
};

enum class Period { automatic, hour, day, week, month, quarter, year };

/// Returns the name that --every takes, such as "week".
std::string_view name_of(Period period);

/// The rows that agree in the columns that a summary is split by.
struct Group {
  /// `values`, joined by " / ".
  std::string value;
  /// Lists the labels that were given and, for a model of many, those estimated at 0.5% or more.
  /// For a model of up to 20 it lists each label that has an estimate.
  Distribution distribution;
  /// One for each column. A period is named by its start: "2024-01-29", or "2024-01" for a month.
  std::vector<std::string> values = {};
  /// When its period starts, in hours since 1970.
  std::optional<std::int64_t> start = {};
};

/// The groups that differ only by their period, in order.
struct Series {
  /// Their value in the other column, if there is one.
  std::string_view name;
  std::span<const Group> groups;
};

std::uint64_t rows_in(std::span<const Group> groups);

struct Summary {
  /// Lists every class of the model.
  Distribution total;
  /// The groups are in the order that docs/reports.md gives. There are none if the rows came
  /// without groups.
  std::vector<Group> groups;
  /// The names of the columns that it is split by.
  std::vector<std::string> by = {};
  /// Which of them holds dates, if any, and the period that those were gathered by.
  std::optional<std::size_t> date_column = {};
  Period period = Period::automatic;

  // Each is a sentence or two for a person, or is empty if it does not apply.
  /// Why there are no estimates.
  std::string no_estimate = {};
  /// That the mix of labels has moved from training's.
  std::string mix_moved = {};
  /// That the texts, or those of some groups, are unlike training's.
  std::string unlike_training = {};

  /// Returns those of the three sentences above that are not empty.
  std::vector<std::string> notes() const;

  /// The classes in the order to show them: ratings by value, others by LabelShare::best.
  std::vector<std::uint32_t> order() const;
  /// `order()`, or none if the labels are too many for a column each, and so each group should show
  /// its main labels.
  std::vector<std::uint32_t> label_columns() const;
  /// None without a `date_column`. They point into this summary.
  std::vector<Series> series() const;
};

/// Which of the first two numbers of a date such as 3/4/2024 is the day.
enum class DateOrder { automatic, dmy, mdy };

struct SummaryOptions {
  /// The names of the columns to split by: none, one or two.
  std::vector<std::string> by = {};
  /// `automatic` suits the span of the dates.
  Period every = Period::automatic;
  /// `automatic` goes by the dates that can be read in only one way.
  DateOrder date_order = DateOrder::automatic;
  /// If it is not empty, no share is estimated, and this is Summary::no_estimate.
  std::string no_estimate = {};
};

/// "by", "every" and "date-order".
std::span<const OptionSpec<SummaryOptions>> summary_option_specs();

/// The columns of a Reader that a summary is split by.
class GroupColumns {
 public:
  /// `options.by` has names or numbers from 1, as the input options do. Throws UsageError.
  GroupColumns(const Reader& reader, SummaryOptions options);

  /// These are the options that were given, but with every column by its name.
  const SummaryOptions& options() const { return options_; }
  /// Returns the `groups` of a batch for Summarizer::add.
  std::vector<std::string_view> cells(const Batch& batch) const;

 private:
  SummaryOptions options_;
  std::vector<std::size_t> indices_;
};

/// Counts predictions as they stream by, and estimates each label's true share. `add` may be called
/// from several threads at once, and the result does not depend on the order of the calls. Memory
/// grows with the groups, but not with the rows.
class Summarizer {
 public:
  static constexpr std::size_t kMaxGroups = 1'000'000;
  static constexpr double kMaxWeight = 1e9;

  /// Throws UsageError if the options do not go together.
  explicit Summarizer(const Model& model, SummaryOptions options = {});
  /// One that only counts, for a model with so many classes.
  explicit Summarizer(std::size_t classes);
  Summarizer(Summarizer&&) noexcept;
  Summarizer& operator=(Summarizer&&) noexcept;
  ~Summarizer();

  /// `predictions` are the model's for `rows`, which are scored again unless those were made with
  /// PredictOptions::for_summary. `groups` is empty, or has row after row the value in each column
  /// to split by. Values are trimmed, and those that differ only by letter case are one. Throws
  /// DataError past `kMaxGroups` groups, or for a weight above `kMaxWeight`.
  void add(const Rows& rows, const Predictions& predictions,
           std::span<const std::string_view> groups = {});
  /// This one is for a summarizer that only counts.
  void add(const Predictions& predictions, std::span<const std::string_view> groups = {});

  /// Throws DataError if it is not clear which number of a date is the day.
  Summary summary() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace bayesift
