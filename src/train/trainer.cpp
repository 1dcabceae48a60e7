#include "bayesift/trainer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "bayesift/settings.hpp"
#include "count/id_watch.hpp"
#include "model/model_parts.hpp"
#include "model/row_checks.hpp"
#include "train/make_model.hpp"
#include "train/mistakes.hpp"
#include "train/row_changes.hpp"
#include "train/row_counter.hpp"
#include "train/unlabelled_pool.hpp"

namespace bayesift {
namespace {

/// An update with more text than this is taken as ordinary rows without being judged.
constexpr std::size_t kMostBytesToJudge = 16 << 20;
constexpr std::size_t kBytesPerRow = 64;

/// The settings that two models must share for their counts to be added.
auto list_settings(Options options, const Schema& schema) {
  options.ngrams = longest_phrase(options);
  std::vector<std::pair<std::string, std::string>> settings;
  for (const Setting& one : settings_of(options)) settings.emplace_back(one.name, one.value);
  settings.emplace_back("numeric-columns", fmt::format("{}", fmt::join(schema.numeric, ",")));
  settings.emplace_back("category-columns", fmt::format("{}", fmt::join(schema.category, ",")));
  const VectorColumn& vector = schema.vector;
  settings.emplace_back(
      "vector-column",
      vector.size == 0 ? "" : fmt::format("{} of size {}", vector.name, vector.size));
  return settings;
}

/// Throws ModelError, naming the option, if `others` differ from `own`.
void require_same_settings(const auto& own, const auto& others) {
  const auto [ours, theirs] = std::ranges::mismatch(own, others);
  if (ours == own.end()) return;
  const bool is_short = ours->second.size() + theirs->second.size() < 80 &&
                        (ours->second + theirs->second).find('\n') == std::string::npos;
  throw ModelError(
      fmt::format("the models differ in --{}{}. Train them with the same options.", ours->first,
                  is_short ? fmt::format(" ('{}' and '{}')", ours->second, theirs->second) : ""));
}

void require_same_encoder(const VectorColumn& own, const VectorColumn& other) {
  const bool has_digest = !own.encoder_digest.empty();
  if (own.encoder_digest == other.encoder_digest && (has_digest || own.encoder == other.encoder))
    return;
  throw ModelError(
      fmt::format("the models' vectors are of different encoders ('{}' and '{}'). Train them with "
                  "the same one.",
                  own.encoder, other.encoder));
}

/// `classes` under the keys that `options` give them, if they and their order stay the same.
std::optional<ClassTallies> rekeyed(const ClassTallies& classes, const Options& options) {
  ClassTallies result;
  for (const auto& [old_key, tally] : classes) {
    const std::string key = old_key == kAllRowsKey ? old_key : class_key(tally.label(), options);
    if (tally.spellings.size() > 1 || (!result.empty() && key <= result.rbegin()->first)) return {};
    result.emplace(key, tally);
  }
  return result;
}

/// Gives `model` this Options::keep_label_case, if its classes and their order stay the same.
void adopt_label_case(bool keep_label_case, Description& model, LearnedRows& learned) {
  if (model.options.keep_label_case == keep_label_case) return;
  Options options = model.options;
  options.keep_label_case = keep_label_case;
  const std::optional<ClassTallies> counted =
      rekeyed(learned.counts.value_or(Counts{}).classes, options);
  if (!counted || !rekeyed(model.classes, options)) return;
  if (learned.counts) learned.counts->classes = *counted;
  if (model.inherited) {
    auto& intercepts = model.inherited->mix.intercepts;
    for (const auto& [key, intercept] : std::exchange(intercepts, {})) {
      const auto own = model.classes.find(key);
      if (own != model.classes.end())
        intercepts[class_key(own->second.label(), options)] = intercept;
    }
  }
  model.options = std::move(options);
}

}  // namespace

class Trainer::State {
 public:
  State(Options model_options, Schema model_schema, Execution machine)
      : options(std::move(model_options)),
        schema(std::move(model_schema)),
        execution(std::move(machine)) {}

  /// Adds what a model, or a file of exported counts, has learned.
  void take_over(const ModelFile& file, Description other) {
    LearnedRows learned = read_learned_rows(file, other, execution);
    if (other.options.kind == Kind::nbsvm && learned.counts) {
      throw ModelError(
          "an nbsvm model of version 0.1.0 lacks the rows that its SVM needs, so it cannot update, "
          "correct, forget or merge. Train it again.");
    }
    adopt_label_case(options.keep_label_case, other, learned);
    require_same_settings(list_settings(options, schema),
                          list_settings(other.options, other.schema));
    require_same_encoder(schema.vector, other.schema.vector);
    id_watch.see(other.classes);
    schema.rows_were_chosen |= other.schema.rows_were_chosen;
    if (schema.weight_column.empty()) schema.weight_column = other.schema.weight_column;
    // Of several mixes of format 1, that of the most rows holds.
    const auto rank = [](const Fit& fit) { return std::tie(fit.mix.fitted_rows, fit.mix.views); };
    if (other.inherited && tunes_itself(options.kind) &&
        (!inherited || rank(*inherited) < rank(*other.inherited))) {
      inherited = other.inherited;
    }
    if (!first_rows) first_rows = learned.kept;
    added.add(learned);
    if (other.unlabelled_rows != 0) unlabelled.add(read_unlabelled_rows(file, other, execution));
  }

  /// Throws DataError unless `rows` can be learned from.
  void admit(const Rows& rows) {
    require_trainable(rows, schema, options);
    id_watch.see(rows.labels);
  }

  void add(const Rows& rows) {
    added.add(rows);
    rows_added += rows.size();
  }

  void correct(const Rows& rows, RowCounter& counter) {
    // A correction must have some weight to be learned from.
    std::vector<double> weights(rows.weights.begin(), rows.weights.end());
    std::ranges::replace(weights, 0, 1);
    Rows weighted = rows;
    weighted.weights = weights;
    if (first_model) rows_changed += count_mislabelled(*first_model, rows, execution);
    counter.add(weighted);
  }

  /// Holds the rows of an update until they can be judged together.
  void hold(const Rows& rows) {
    std::unique_lock lock(mutex);
    for (const std::string_view text : rows.texts) bytes_of_update += text.size() + kBytesPerRow;
    bytes_of_update += rows.vectors.size_bytes();
    if (bytes_of_update <= kMostBytesToJudge) return held.append(rows);
    const Dataset too_many = std::exchange(held, {});
    lock.unlock();
    add(too_many.rows());
    add(rows);
  }

  /// Applies every change to the rows.
  ModelInput settle() {
    if (first_model && are_mistakes(*first_model, held.rows(), execution)) {
      correct(held.rows(), mistakes);
    } else {
      add(held.rows());
    }
    held = {};
    bytes_of_update = 0;

    LearnedRows learned = added.learned();
    changes = {.added = rows_added, .changed = rows_changed};
    changes.update_was_mistakes = !mistakes.is_empty();
    if (first_rows && rows_added != 0) changes.repeated = count_repeats(*first_rows, *learned.kept);
    RowEditor editor(options, schema, execution, changes);
    if (!forgotten.is_empty()) learned = editor.forget(learned, forgotten.learned());
    if (!mistakes.is_empty()) learned = editor.correct(learned, *mistakes.learned().kept);
    if (!corrected.is_empty()) {
      const std::shared_ptr<const KeptRows> corrections = corrected.learned().kept;
      editor.require_unambiguous(*learned.kept, *corrections);
      learned = editor.correct(learned, *corrections);
    }
    return {options,   schema,
            learned,   unlabelled.texts(),
            inherited, tuning.is_empty() ? nullptr : tuning.learned().kept};
  }

  const Options options;
  Schema schema;
  const Execution execution;
  IdWatch id_watch{options, schema};

  RowCounter added{options, schema, execution, row_budget_of(options.kind)};
  RowCounter forgotten{options, schema, execution, tunes_itself(options.kind) ? kKeepAll : 0};
  RowCounter corrected{options, schema, execution, kKeepAll};
  /// The rows of updates that were taken as corrections.
  RowCounter mistakes{options, schema, execution, kKeepAll};
  RowCounter tuning{options, schema, execution, kKeepAll};
  UnlabelledPool unlabelled{options, execution};
  std::optional<Fit> inherited;

  /// The model that the changes are told against, and its rows.
  std::optional<Model> first_model;
  std::shared_ptr<const KeptRows> first_rows;
  std::atomic<std::uint64_t> rows_added = 0;
  std::atomic<std::uint64_t> rows_changed = 0;
  Changes changes;

  std::mutex mutex;
  Dataset held;
  std::size_t bytes_of_update = 0;
};

Trainer::Trainer(const Options& options, const Schema& schema, const Execution& execution) {
  validate(options);
  validate(schema.vector, options);
  if (!reads_text(options.kind) && schema.numeric.empty() && schema.category.empty()) {
    throw UsageError(
        fmt::format("--kind {} reads no text. Give it --numeric-columns or --category-columns.",
                    name_of(options.kind)));
  }
  state_ = std::make_unique<State>(options, schema, execution);
}

Trainer::Trainer(const Model& model, const Execution& execution)
    : Trainer(model.options(), model.schema(), execution) {
  merge(model);
}

Trainer::Trainer(Trainer&&) noexcept = default;
Trainer& Trainer::operator=(Trainer&&) noexcept = default;
Trainer::~Trainer() = default;

void Trainer::add(const Rows& rows) {
  state_->admit(rows);
  state_->add(rows);
}

void Trainer::update(const Rows& rows) {
  if (!state_->first_model || !state_->first_model->estimate()) return add(rows);
  state_->admit(rows);
  state_->hold(rows);
}

void Trainer::correct(const Rows& rows) {
  if (!tunes_itself(state_->options.kind)) {
    throw UsageError(fmt::format(
        "a model of --kind {} keeps no rows, so it cannot be corrected in one step. Forget the row "
        "as it was and update with the row as it should be, or train with --kind auto.",
        name_of(state_->options.kind)));
  }
  state_->admit(rows);
  state_->correct(rows, state_->corrected);
}

void Trainer::forget(const Rows& rows) {
  require_trainable(rows, state_->schema, state_->options);
  state_->forgotten.add(rows);
}

void Trainer::add_unlabelled(const Rows& rows) { state_->unlabelled.add(rows); }

void Trainer::forget_unlabelled(const Rows& rows) { state_->unlabelled.forget(rows); }

void Trainer::tune_on(const Rows& rows) {
  require_trainable(rows, state_->schema, state_->options);
  if (tunes_itself(state_->options.kind)) state_->tuning.add(rows);
}

void Trainer::merge(const Model& model) {
  state_->take_over(model.parts().file, model.parts().description);
  if (!state_->first_model) state_->first_model = model;
}

std::string Trainer::export_counts() {
  const ModelInput input = state_->settle();
  return assemble_file(describe(input), input.learned, input.unlabelled, {}, state_->execution)
      .to_bytes();
}

void Trainer::import_counts(std::string_view bytes) {
  const ModelFile file = ModelFile::copy_of(bytes);
  state_->take_over(file, read_description(file));
}

Model Trainer::finish() {
  state_->id_watch.finish();
  return make_model(state_->settle(), state_->execution);
}

const Changes& Trainer::changes() const { return state_->changes; }

Model train(const Rows& rows, const Options& options, const Schema& schema,
            const Execution& execution) {
  Trainer trainer(options, schema, execution);
  trainer.add(rows);
  return trainer.finish();
}

}  // namespace bayesift
