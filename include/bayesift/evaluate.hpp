#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/execution.hpp"
#include "bayesift/model.hpp"
#include "bayesift/options.hpp"
#include "bayesift/predictions.hpp"
#include "bayesift/rows.hpp"

namespace bayesift {

/// A share of nothing counts as 0.
struct Scores {
  double precision = 0;
  double recall = 0;
  double f1 = 0;
};

struct ClassScores : Scores {
  std::string label;
  /// The tested rows that have this label, and those that were given it.
  std::uint64_t support = 0;
  std::uint64_t predicted = 0;
  /// How many of `support` were tested by a model that lacks the label. They count as wrong.
  std::uint64_t unknown = 0;
};

/// A cell of the confusion matrix. The indices are into Evaluation::classes.
struct ConfusionCell {
  std::uint32_t actual;
  std::uint32_t predicted;
  std::uint64_t rows;
};

/// The rows whose confidence is above `low` and at most `high`. The means are 0 without rows.
struct ReliabilityBin {
  double low;
  double high;
  std::uint64_t rows;
  double confidence;
  double accuracy;
};

/// What is left when the rows less sure than `min_confidence` are set aside.
struct Threshold {
  double min_confidence;
  std::uint64_t rows;
  /// `rows` as a share of all, and the share of them that is right.
  double coverage;
  double accuracy;
};

/// What comes of giving one label to just the rows that have it at least as likely as `threshold`.
struct CurvePoint {
  double threshold;
  /// The rows that are given it.
  std::uint64_t rows;
  double precision;
  double recall;
};

/// One label's precision and recall at each threshold.
struct LabelCurve {
  std::string label;
  /// The tested rows that have it.
  std::uint64_t support = 0;
  /// From the highest threshold down, in steps of a hundredth of the recall where ties allow.
  std::vector<CurvePoint> points = {};
  /// The best precision at the target recall, or the best recall at the target precision, if any
  /// threshold reaches it. Without a target, the best F1.
  std::optional<CurvePoint> target = {};

  /// A few of the points, for a table.
  std::vector<CurvePoint> landmarks() const;
};

struct Mistake {
  std::string text;
  std::string label;
  std::string prediction;
  double confidence;
  /// The evidence is that of the model that made the mistake. Its offsets are into `text`.
  std::vector<Evidence> evidence;
};

/// How well predictions matched labels; docs/evaluation.md defines each figure. Every row counts
/// once, whatever its weight. In `reliability`, `curve`, `target` and `mistakes`, a multi-label row
/// is right if its likeliest label is one of its own.
struct Evaluation {
  bool multi_label = false;
  std::uint64_t rows = 0;
  /// The share of rows given exactly their label, or exactly their set of labels.
  double accuracy = 0;
  /// The share of rows whose likeliest label is one of their own.
  double precision_at_1 = 0;
  Scores macro = {};
  Scores micro = {};
  Scores weighted = {};
  double log_loss = 0;
  double calibration_error = 0;

  /// Each label that a tested row had or was given, in the order of Model::classes.
  std::vector<ClassScores> classes = {};
  /// The cells that are not zero, by `actual` and then `predicted`. None for several labels a row.
  std::vector<ConfusionCell> confusion = {};
  /// Fifteen equal bins of confidence.
  std::vector<ReliabilityBin> reliability = {};
  /// From all rows down to the surest twentieth, in steps of a twentieth where ties allow.
  std::vector<Threshold> curve = {};
  /// The threshold that keeps most rows at EvaluateOptions::target_precision, if any reaches it.
  std::optional<Threshold> target = {};
  /// The surest first.
  std::vector<Mistake> mistakes = {};
  /// Tested rows whose text was also trained on. Only `evaluate_split` can know of any.
  std::uint64_t seen_in_training = 0;
  /// The share of the rows that have the commonest label: the accuracy, or with several labels a
  /// row the precision at 1, of always giving it.
  double baseline = 0;
  /// This is set if EvaluateOptions::for_label was, and `target` then is not.
  std::optional<LabelCurve> for_label = {};
  /// These repeat what the EvaluateOptions asked for.
  std::optional<double> target_precision = {};
  std::optional<double> target_recall = {};
};

struct EvaluateOptions {
  std::optional<double> target_precision = {};
  /// How many of the surest mistakes to keep.
  std::size_t mistakes = 0;
  /// How a multi-label model chooses its labels. Other models heed only its thresholds.
  PredictOptions choice = {};
  /// Sees each batch of tested rows, with the model that tested it and its answers. It may be
  /// called from several threads at once, in any order, but for one model at a time.
  std::function<void(const Model&, const Rows&, const Predictions&)> on_tested = {};
  /// The label to find a threshold for. `target_precision` is then that label's.
  std::optional<std::string> for_label = {};
  /// It needs `for_label`, and does not go with `target_precision`.
  std::optional<double> target_recall = {};
};

/// Tests labelled rows as they come. The result does not depend on their order, their batches or
/// the number of threads. It keeps eight bytes a row, and as many again for a label's curve.
class Evaluator {
 public:
  /// Throws UsageError if an option is out of range.
  explicit Evaluator(EvaluateOptions options = {});
  Evaluator(Evaluator&&) noexcept;
  Evaluator& operator=(Evaluator&&) noexcept;
  ~Evaluator();

  /// May be called from several threads at once, and with several models trained with the same
  /// options, whose classes are matched by label.
  void add(const Model& model, const Rows& rows, const Execution& execution = {});

  /// Throws DataError if there were no rows, or none of EvaluateOptions::for_label.
  Evaluation finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// How rows are divided for testing: shuffled, and with each label in its due share on each side.
/// A row's side depends on the rows and the seed, not on their order.
struct Split {
  /// With 0, `test_size` of the rows are tested. Otherwise each fold is tested in turn.
  std::uint64_t folds = 0;
  double test_size = 0.25;
  std::uint64_t seed = 0;
  /// None, or one a row. Rows with the same non-empty value stay on one side.
  std::span<const std::string_view> groups = {};
};

/// Throws UsageError if a value is out of range.
void validate(const Split& split);

/// For each round of `split`, the indices of the rows to test, ascending. Throws DataError if the
/// rows are too few to divide.
std::vector<std::vector<std::size_t>> test_rows(const Rows& rows, const Split& split,
                                                const Options& options = {});

/// Trains on one side of each round of `split`, tests on the other, and pools the tested rows.
Evaluation evaluate_split(const Dataset& data, const Split& split, const Options& options = {},
                          const Schema& schema = {}, const EvaluateOptions& evaluate = {},
                          const Execution& execution = {});

}  // namespace bayesift
