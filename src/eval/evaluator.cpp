#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <tuple>

#include "base/parallel.hpp"
#include "base/strings.hpp"
#include "bayesift/errors.hpp"
#include "bayesift/evaluate.hpp"
#include "count/labels.hpp"
#include "eval/grade.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kRowsPerTask = 1024;

/// The surest mistake comes first, and the content decides between equally sure ones.
using MistakeRank = std::tuple<double, std::string_view, std::string_view, std::string_view>;

MistakeRank rank_of(const Mistake& mistake) {
  return {-mistake.confidence, mistake.text, mistake.label, mistake.prediction};
}

void require_share(std::string_view option, std::optional<double> share) {
  if (!share || (*share > 0 && *share <= 1)) return;
  throw UsageError(fmt::format("--{} takes a share above 0 and up to 1, such as 0.95, not '{}'.",
                               option, *share));
}

}  // namespace

class Evaluator::State {
 public:
  explicit State(EvaluateOptions options) : options_(std::move(options)) {
    require_share("target-precision", options_.target_precision);
    require_share("target-recall", options_.target_recall);
    if (options_.target_recall && !options_.for_label) {
      throw UsageError("--target-recall is that of one label. Name it with --for-label.");
    }
    if (options_.target_recall && options_.target_precision) {
      throw UsageError("give --target-recall or --target-precision, not both.");
    }
  }

  void add(const Model& model, const Rows& rows, std::size_t first_row) {
    GradedRows graded = grade(model, rows, options_, first_row);
    if (options_.on_tested) options_.on_tested(model, rows, graded.predictions);
    const std::lock_guard lock(mutex_);
    multi_label_ = model.options().multi_label;
    if (options_.for_label) label_key_ = class_key(trim(*options_.for_label), model.options());
    tally_.merge(graded.tally);
    if (options_.mistakes > 0) keep_mistakes(model, rows, graded);
  }

  Evaluation finish() {
    const std::lock_guard lock(mutex_);
    Evaluation evaluation = tally_.evaluation(options_, label_key_);
    evaluation.multi_label = multi_label_;
    evaluation.mistakes = mistakes_;
    return evaluation;
  }

 private:
  void keep_mistakes(const Model& model, const Rows& rows, GradedRows& graded) {
    const auto rank_of_row = [&](std::size_t row) -> MistakeRank {
      const Guess guess = graded.predictions[row].answer();
      return {-guess.probability, rows.texts[row], trim(rows.labels[row]),
              model.classes()[guess.class_index].label};
    };
    std::ranges::sort(graded.wrong, {}, rank_of_row);
    for (const std::size_t row : graded.wrong) {
      const MistakeRank rank = rank_of_row(row);
      const auto place = std::ranges::upper_bound(mistakes_, rank, {}, rank_of);
      if (static_cast<std::size_t>(place - mistakes_.begin()) >= options_.mistakes) break;
      const auto& [doubt, text, label, prediction] = rank;
      const std::uint32_t given = graded.predictions[row].answer().class_index;
      mistakes_.insert(place, {std::string(text), std::string(label), std::string(prediction),
                               -doubt, model.explain(rows, row, given).evidence});
      if (mistakes_.size() > options_.mistakes) mistakes_.pop_back();
    }
  }

  const EvaluateOptions options_;
  std::mutex mutex_;
  Tally tally_;
  std::vector<Mistake> mistakes_;
  bool multi_label_ = false;
  std::string label_key_;
};

Evaluator::Evaluator(EvaluateOptions options)
    : state_(std::make_unique<State>(std::move(options))) {}
Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator& Evaluator::operator=(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

void Evaluator::add(const Model& model, const Rows& rows, const Execution& execution) {
  if (rows.labels.size() != rows.size()) throw DataError("each row to test needs a label.");
  const std::size_t tasks = (rows.size() + kRowsPerTask - 1) / kRowsPerTask;
  parallel_for(execution, "testing", tasks, [&](std::size_t task, unsigned) {
    const std::size_t first = task * kRowsPerTask;
    state_->add(model, rows.slice(first, std::min(kRowsPerTask, rows.size() - first)), first);
  });
}

Evaluation Evaluator::finish() { return state_->finish(); }

}  // namespace bayesift
