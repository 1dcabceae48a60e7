#include <fmt/core.h>

#include <algorithm>

#include "bayesift/advice.hpp"
#include "cli/layout.hpp"
#include "cli/settings.hpp"
#include "cli/views/views.hpp"
#include "json/json.hpp"

namespace bayesift::cli {
namespace {

constexpr std::size_t kClassesAnnounced = 10;
constexpr std::size_t kMergesAnnounced = 5;
/// Beside a class this large, a label of one row is likely to be mistyped.
constexpr std::uint64_t kRowsBesideStrays = 20;
constexpr std::size_t kFewestIds = 20;
constexpr std::size_t kFactColumn = 11;

double share_of(const ClassInfo& info, const Model& model) {
  return static_cast<double>(info.rows) /
         static_cast<double>(std::max<std::uint64_t>(model.rows(), 1));
}

std::string largest_classes(const Model& model) {
  std::vector<const ClassInfo*> classes;
  for (const ClassInfo& info : model.classes()) classes.push_back(&info);
  std::ranges::stable_sort(classes, std::greater(), &ClassInfo::rows);
  Table table("<<>>");
  for (const ClassInfo* info :
       std::span(classes).first(std::min(classes.size(), kClassesAnnounced))) {
    table.add({"", info->label, grouped(info->rows), percent(share_of(*info, model), 1)});
  }
  if (classes.size() > kClassesAnnounced) {
    table.add({"", fmt::format("and {} more", grouped(classes.size() - kClassesAnnounced))});
  }
  return table.text();
}

std::string describe(const Estimate& estimate, const Model& model) {
  // A model of format 1 did not record its baseline.
  const std::string baseline = estimate.baseline == 0
                                   ? ""
                                   : fmt::format(" (baseline {}: always the commonest label)",
                                                 percent(estimate.baseline, 1));
  return fmt::format(
      "{}{}, by leave-one-out on {}{}{}", percent(estimate.accuracy, 1),
      model.options().multi_label ? " for the likeliest label" : "", counted(estimate.rows, "row"),
      model.schema().rows_were_chosen ? " chosen for being hard, so it is too low" : "", baseline);
}

/// What the unlabelled rows added, if the model has any.
std::string of_unlabelled(const Model& model) {
  if (model.unlabelled_rows() == 0) return "";
  const std::string texts = counted(model.unlabelled_rows(), "text");
  const std::optional<Estimate> estimate = model.estimate();
  if (!estimate || !estimate->without_unlabelled) {
    return texts + ", unused until there are more labelled rows";
  }
  const double alone = estimate->without_unlabelled.value_or(0);
  return fmt::format("{}, worth {:+.1f} points on the held-out rows ({} without them)", texts,
                     100 * (estimate->accuracy - alone), percent(alone, 1));
}

void warn_of_one_class(const Model& model, Console& console) {
  if (model.classes().size() == 1 && !model.options().multi_label) {
    console.warn(fmt::format(
        "there is only one class, \"{}\", so every text will be given it. Add rows with other "
        "labels, or check --label-column.",
        model.classes()[0].label));
  }
}

void warn_of_ids(const Model& model, Console& console) {
  const auto is_lone = [](const ClassInfo& info) { return info.rows == 1; };
  if (model.classes().size() < kFewestIds || !std::ranges::all_of(model.classes(), is_lone)) return;
  console.warn("no two rows have the same label. If the labels are ids, check --label-column.");
}

void tell_of_stray_labels(const Model& model, Console& console) {
  std::vector<std::string> strays;
  std::uint64_t most = 0;
  for (const ClassInfo& info : model.classes()) {
    if (info.rows == 1) strays.push_back(info.label);
    most = std::max(most, info.rows);
  }
  if (strays.empty() || most < kRowsBesideStrays) return;
  console.note(fmt::format("Only one row {}has the label{} {}. If that is a slip, mend the data.",
                           strays.size() == 1 ? "" : "each ", strays.size() == 1 ? "" : "s",
                           quoted_list(strays)));
}

void tell_of_merged_labels(const Model& model, Console& console) {
  std::size_t merges = 0;
  for (const ClassInfo& info : model.classes()) {
    if (info.spellings.size() < 2 || ++merges > kMergesAnnounced) continue;
    console.note(fmt::format(
        "The labels {} differ only by letter case or Unicode form, and are one class: \"{}\".",
        quoted_list(info.spellings), info.label));
  }
  if (merges > kMergesAnnounced) {
    console.note(fmt::format("So it is with {} more.", grouped(merges - kMergesAnnounced)));
  }
  if (merges > 0) console.note("Training with --keep-label-case keeps such labels apart.");
}

std::string columns_of(const Schema& schema) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view role, std::span<const std::string> names) {
    if (!names.empty()) parts.push_back(fmt::format("{} {}", role, quoted_list(names, 20)));
  };
  add("text", schema.text);
  add("numbers", schema.numeric);
  add("categories", schema.category);
  if (const VectorColumn& vector = schema.vector; vector.size != 0) {
    add("vectors", std::span(&vector.name, 1));
    parts.back() += fmt::format(" of {}", counted(vector.size, "number"));
    if (!vector.encoder.empty()) parts.back() += fmt::format(" from {}", vector.encoder);
  }
  if (!schema.weight_column.empty()) add("weights", std::span(&schema.weight_column, 1));
  add("labels", schema.label_columns);
  if (!schema.label.empty()) add("labels", std::span(&schema.label, 1));
  return joined(parts, "; ");
}

std::string changed_options(const Options& options) {
  std::vector<std::string> typed;
  for (const Setting& setting : settings_of(options)) {
    if (!setting.is_default && setting.name != "kind") typed.push_back(as_typed(setting));
  }
  return typed.empty() ? "the defaults" : joined(typed, " ");
}

/// What the file reveals of the data, and what that allows.
std::string contents_of(const Model& model) {
  if (model.is_compact()) {
    return "the weights of its features, and no rows or counts, so it cannot be changed";
  }
  const std::string rows =
      model.kept_rows() == 0 ? "no rows"
      : model.kept_rows() < model.rows()
          ? fmt::format("{} of its rows, word for word", grouped(model.kept_rows()))
          : "all its rows, word for word";
  return fmt::format("every word and phrase that it saw, and {}{}; it {} update, forget or merge",
                     rows, model.unlabelled_rows() != 0 ? ", as it does its unlabelled texts" : "",
                     model.has_counts() ? "can" : "cannot");
}

std::string fact(std::string_view name, std::string_view value) {
  if (value.empty()) return "";
  return fmt::format("{:<{}}{}\n", name, kFactColumn,
                     wrapped(printable(value), kFactColumn, terminal_width()));
}

}  // namespace

void tell_of_classes(const Model& model, Console& console) {
  warn_of_one_class(model, console);
  warn_of_ids(model, console);
  for (const std::string& line : cautions(model)) console.warn(line);
  tell_of_stray_labels(model, console);
  tell_of_merged_labels(model, console);
}

void announce_model(const Model& model, std::string_view path, std::string_view deed,
                    Console& console) {
  tell_of_classes(model, console);
  if (console.json()) return console.print(model_json(model));
  if (console.quiet()) return;
  const auto estimate = model.estimate();
  console.print(fmt::format(
      "{}.\n{}{}{}Saved {}: {}, {}, {}, {}.\n", deed, largest_classes(model),
      estimate ? fmt::format("Expected accuracy: {}.\n", describe(*estimate, model)) : "",
      model.unlabelled_rows() != 0 ? fmt::format("Unlabelled: {}.\n", of_unlabelled(model)) : "",
      printable(path), counted(model.rows(), "row"), counted(model.classes().size(), "class"),
      counted(model.features(), "feature"), bytes(model.size_in_bytes())));
}

std::string model_view(const Model& model, std::size_t telling) {
  const auto estimate = model.estimate();
  std::string text =
      fact("Kind", name_of(model.options().kind)) +
      fact("Options", changed_options(model.options())) +
      fact("Columns", columns_of(model.schema())) + fact("Rows", grouped(model.rows())) +
      fact("Classes", grouped(model.classes().size())) +
      fact("Features", grouped(model.features())) + fact("Size", bytes(model.size_in_bytes())) +
      fact("Holds", contents_of(model)) +
      fact("Corrected", model.corrections() != 0 ? counted(model.corrections(), "text") : "") +
      fact("Accuracy", estimate ? describe(*estimate, model) : "") +
      fact("Unlabelled", of_unlabelled(model));

  const auto features = model.telling_features(telling);
  for (std::size_t index = 0; index < model.classes().size(); ++index) {
    const ClassInfo& info = model.classes()[index];
    text += fmt::format("\n{}: {}, {}\n", printable(info.label), counted(info.rows, "row"),
                        percent(share_of(info, model), 1));
    std::vector<std::string> names;
    for (const TellingFeature& one : features[index]) names.push_back(one.feature);
    if (names.empty()) continue;
    text += fmt::format("  {}\n", wrapped(quoted_list(names, telling), 2, terminal_width()));
  }
  return text;
}

}  // namespace bayesift::cli
