#include "cli/views/changes_view.hpp"

#include <fmt/core.h>

#include "cli/layout.hpp"
#include "cli/views/views.hpp"
#include "json/json.hpp"

namespace bayesift::cli {
namespace {

std::string of_corrections(const Changes& changes) {
  std::string text = fmt::format("Corrected {}: {} changed", counted(changes.corrected, "text"),
                                 counted(changes.changed, "answer"));
  if (changes.relabelled == 0) return text;
  return text + fmt::format(", and {} lost {} old label",
                            counted(changes.relabelled, "learned row"),
                            changes.relabelled == 1 ? "its" : "their");
}

/// A misspelt label would otherwise become a class unnoticed.
void tell_of_new_classes(const Model& before, const Model& after, Console& console) {
  std::vector<std::string> labels;
  for (const ClassInfo& info : after.classes()) {
    if (!before.find_class(info.label)) labels.push_back(info.label);
  }
  if (labels.empty()) return;
  console.note(
      fmt::format("New class{}: {}.", labels.size() == 1 ? "" : "es", quoted_list(labels)));
}

std::string deed_of(const Model& before, const Model& after, const Changes& changes) {
  std::vector<std::string> deeds;
  if (changes.added != 0) deeds.push_back("Added " + counted(changes.added, "row"));
  if (changes.forgotten != 0) deeds.push_back("Forgot " + counted(changes.forgotten, "row"));
  if (changes.undone != 0) deeds.push_back("Undid " + counted(changes.undone, "correction"));
  if (changes.corrected != 0) deeds.push_back(of_corrections(changes));
  if (before.unlabelled_rows() != after.unlabelled_rows()) {
    deeds.push_back("The model now has " + counted(after.unlabelled_rows(), "unlabelled text"));
  }
  return deeds.empty() ? "There were no new rows, so nothing changed" : joined(deeds, ". ");
}

void tell_of_changes(const Model& before, const Model& after, const Changes& changes,
                     Console& console) {
  tell_of_new_classes(before, after, console);
  if (changes.update_was_mistakes) {
    console.note(
        "The model got far more of these rows wrong than it does of others, so they were taken as "
        "corrections. Forgetting them undoes that.");
  }
  if (changes.repeated != 0) {
    console.note(fmt::format("The model already had the text of {}. Copies are no new evidence.",
                             counted(changes.repeated, "row")));
  }
  if (changes.undone_but_learned != 0) {
    console.note(fmt::format(
        "The model still holds {} as first learned. To erase one, forget it with that label.",
        counted(changes.undone_but_learned, "text")));
  }
  if (changes.corrected != 0 && after.kept_rows() < after.rows()) {
    console.note(
        "The model keeps only some of its rows. If it learned one of these texts with another "
        "label, "
        "forget that row too.");
  }
}

std::string change_of_estimate(const Model& before, const Model& after) {
  const std::optional<Estimate> old = before.estimate();
  const std::optional<Estimate> now = after.estimate();
  if (!old || !now) return "";
  const std::string from = percent(old->accuracy, 1);
  const std::string to = percent(now->accuracy, 1);
  if (from == to) return ".\nThe expected accuracy stays at " + to;
  return fmt::format(".\nThe expected accuracy {} from {} to {}",
                     now->accuracy > old->accuracy ? "rose" : "fell", from, to);
}

}  // namespace

void announce_changes(const Model& before, const Model& after, const Changes& changes,
                      std::string_view path, Console& console) {
  tell_of_changes(before, after, changes, console);
  if (console.json()) {
    tell_of_classes(after, console);
    return console.print(changes_json(before, after, changes));
  }
  announce_model(after, path, deed_of(before, after, changes) + change_of_estimate(before, after),
                 console);
}

}  // namespace bayesift::cli
