#include "bayesift/trainer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "bayesift/settings.hpp"
#include "count/id_watch.hpp"
#include "model/model_parts.hpp"
#include "model/row_checks.hpp"
#include "train/mix.hpp"
#include "train/row_counter.hpp"
#include "train/self_tuning.hpp"
#include "train/textbook.hpp"

namespace bayesift {
namespace {

void require_kind_with_counts(Kind kind) {
  if (kind != Kind::nbsvm) return;
  throw ModelError(
      "an nbsvm model cannot update, forget or merge, as its SVM needs all the rows. Train it "
      "again, or use --kind auto.");
}

/// The settings that two models must share for their counts to be added.
auto list_settings(Options options, const Schema& schema) {
  options.ngrams = longest_phrase(options);
  std::vector<std::pair<std::string, std::string>> settings;
  for (const Setting& one : settings_of(options)) settings.emplace_back(one.name, one.value);
  settings.emplace_back("numeric-columns", fmt::format("{}", fmt::join(schema.numeric, ",")));
  settings.emplace_back("category-columns", fmt::format("{}", fmt::join(schema.category, ",")));
  return settings;
}

/// Gives `model` this Options::keep_label_case, if its classes and their order stay the same.
void adopt_label_case(Description& model, bool keep_label_case) {
  if (model.options.keep_label_case == keep_label_case) return;
  Options options = model.options;
  options.keep_label_case = keep_label_case;
  ClassTallies classes;
  decltype(Mix::intercepts) intercepts;
  for (const auto& [old_key, tally] : model.classes) {
    if (tally.spellings.size() > 1) return;
    const std::string key = old_key == kAllRowsKey ? old_key : class_key(tally.label(), options);
    if (!classes.empty() && key <= classes.rbegin()->first) return;
    classes.emplace(key, tally);
    if (model.mix.intercepts.contains(old_key)) intercepts[key] = model.mix.intercepts[old_key];
  }
  model.options = std::move(options);
  model.classes = std::move(classes);
  model.mix.intercepts = std::move(intercepts);
}

/// Throws DataError if there is nothing to tell the classes apart by.
void require_features(const Description& description, const Families& families) {
  const auto& [options, schema] = std::tie(description.options, description.schema);
  const auto has_features = [](const Family& family) { return family.vocabulary != 0; };
  if (std::ranges::any_of(families.all, has_features)) return;
  if (!schema.numeric.empty() || !schema.category.empty()) return;
  const char* cause =
      description.features != 0          ? "no feature is as frequent as --min-count asks. Lower it"
      : !options.text.stop_words.empty() ? "--stop-words leaves no word. Drop that option"
      : options.text.tokens != Tokens::unicode ? "--tokens finds no word. Drop that option"
      : options.text.strip_urls                ? "--strip-urls leaves no word. Drop that option"
                                               : "every text is empty. Check --text-column";
  throw DataError(fmt::format("there is nothing to learn from: {}.", cause));
}

}  // namespace

class Trainer::State {
 public:
  State(Options model_options, Schema model_schema, Execution machine)
      : options(std::move(model_options)),
        schema(std::move(model_schema)),
        execution(std::move(machine)) {}

  /// Adds the counts of a model, or of exported counts.
  void take_over(Description other, CountTable table) {
    adopt_label_case(other, options.keep_label_case);
    const auto own = list_settings(options, schema);
    const auto others = list_settings(other.options, other.schema);
    const auto [ours, theirs] = std::ranges::mismatch(own, others);
    if (ours != own.end()) {
      const bool is_short = ours->second.size() + theirs->second.size() < 80 &&
                            (ours->second + theirs->second).find('\n') == std::string::npos;
      throw ModelError(fmt::format(
          "the models differ in --{}{}. Train them with the same options.", ours->first,
          is_short ? fmt::format(" ('{}' and '{}')", ours->second, theirs->second) : ""));
    }
    id_watch.see(other.classes);
    added.add(Counts{other.classes, std::make_shared<const CountTable>(std::move(table))});
    mixes.push_back(other.mix);
  }

  /// The counts so far, and their description without any scoring.
  std::pair<Counts, Description> count() {
    Counts counts = added.counts_without(forgotten);
    Description description{options, schema, counts.classes, counts.table->features()};
    for (std::size_t column = 0; column < schema.category.size(); ++column) {
      description.features += category_counts(counts.classes, column).size();
    }
    return {std::move(counts), std::move(description)};
  }

  const Options options;
  const Schema schema;
  const Execution execution;
  RowCounter added{options, execution, sample_budget_of(options.kind)};
  RowCounter forgotten{options, execution, 0};
  IdWatch id_watch{options, schema};
  std::vector<Mix> mixes;
  /// Whether every sampled row is known to be in the counts.
  std::atomic<bool> sample_is_counted = true;
};

Trainer::Trainer(const Options& options, const Schema& schema, const Execution& execution) {
  validate(options);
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
  require_trainable(rows, state_->schema, state_->options);
  state_->id_watch.see(rows.labels);
  state_->added.add(rows);
}

void Trainer::forget(const Rows& rows) {
  require_kind_with_counts(state_->options.kind);
  require_trainable(rows, state_->schema, state_->options);
  state_->sample_is_counted = false;
  state_->forgotten.add(rows);
}

void Trainer::tune_on(const Rows& rows) {
  if (state_->options.kind != Kind::automatic) return;
  require_trainable(rows, state_->schema, state_->options);
  state_->sample_is_counted = false;
  state_->added.offer(rows);
}

void Trainer::merge(const Model& model) {
  require_kind_with_counts(model.options().kind);
  if (!model.has_counts()) {
    throw ModelError(
        "a compacted model cannot update, forget or merge, as it holds no counts. Use the model "
        "that it was made from.");
  }
  state_->take_over(model.parts().description, model.parts().table());
}

std::string Trainer::export_counts() {
  require_kind_with_counts(state_->options.kind);
  const auto [counts, description] = state_->count();
  return assemble_file(description, *counts.table, {}).to_bytes();
}

void Trainer::import_counts(std::string_view bytes) {
  const ModelFile file = ModelFile::copy_of(bytes);
  require_well_formed(file.sections() >= kFirstWeights);
  const Description description = read_description(file.check(kDescriptionSection).whole());
  state_->take_over(description, {description.classes.size(), file.check(kDirectorySection),
                                  file.check(kRecordsSection)});
}

Model Trainer::finish() {
  State& state = *state_;
  state.id_watch.finish();
  auto [counts, description] = state.count();
  if (counts.classes.size() == counts.classes.count(kAllRowsKey)) {
    throw DataError("there are no labelled rows to make a model of.");
  }
  if (all_rows(counts.classes).weight == 0)
    throw DataError("every row's weight is 0. Check --weight-column.");
  Families families = list_families(counts, state.options, state.execution);
  require_features(description, families);
  Weights weights;
  if (tunes_itself(state.options.kind)) {
    Mix inherited = blend_mixes(state.mixes);
    std::erase_if(inherited.intercepts, [&classes = counts.classes](const auto& entry) {
      return !classes.contains(entry.first);
    });
    TrainingSet set{state.options, state.schema, counts,
                    place_rows(state.added.sample(), counts.classes, state.options),
                    state.sample_is_counted};
    set.held_out = rows_to_hold_out(set);
    TunedWeights tuned = weigh_by_tuning(set, std::move(families), inherited, state.execution);
    description.mix = std::move(tuned.fit.mix);
    description.estimate = tuned.fit.estimate;
    weights = std::move(tuned.weights);
  } else {
    weights = weigh_by_textbook(std::move(families), counts.classes, state.options, state.schema,
                                state.execution);
  }
  description.scoring = std::move(weights.scoring);
  return Model(std::make_shared<ModelParts>(
      assemble_file(std::move(description), *counts.table, weights.families)));
}

Model train(const Rows& rows, const Options& options, const Schema& schema,
            const Execution& execution) {
  Trainer trainer(options, schema, execution);
  trainer.add(rows);
  return trainer.finish();
}

}  // namespace bayesift
