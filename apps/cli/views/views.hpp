#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "bayesift/audit.hpp"
#include "bayesift/evaluate.hpp"
#include "bayesift/model.hpp"
#include "bayesift/output.hpp"
#include "bayesift/summary.hpp"
#include "cli/console.hpp"

/// Results as text for a person. All that comes from data is made printable.
namespace bayesift::cli {

/// Tells of anything about the classes of a new model that may be a surprise.
void tell_of_classes(const Model& model, Console& console);

/// Tells of a model that was just saved at `path`: `deed`, such as "Trained on 10 rows", what the
/// model now holds, and anything about its classes that may be a surprise.
void announce_model(const Model& model, std::string_view path, std::string_view deed,
                    Console& console);

/// Everything about a model, with up to `telling` features for each class.
std::string model_view(const Model& model, std::size_t telling);

/// A line of CSV or JSON for each feature, the commonest first.
void print_counts(const Model& model, Console& console);

std::string evaluation_view(const Evaluation& evaluation);

std::string summary_view(const Model& model, const Summary& summary);
/// The same for a program or a spreadsheet: a row for each label of each group.
void write_summary_table(const Model& model, const Summary& summary, Sink sink,
                         const OutputOptions& options);

/// `text` with its words coloured if `colour`, and the `top` features for and against.
std::string explanation_view(const Model& model, std::string_view text,
                             const Explanation& explanation, std::size_t top, bool colour);

std::string audit_view(const Audit& audit, const Rows& rows, std::size_t top);

}  // namespace bayesift::cli
