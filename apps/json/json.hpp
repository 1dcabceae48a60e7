#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "bayesift/audit.hpp"
#include "bayesift/evaluate.hpp"
#include "bayesift/model.hpp"
#include "bayesift/summary.hpp"
#include "bayesift/trainer.hpp"

/// What --json prints and the server answers: each document is one line, ended by a line feed.
/// docs/cli.md has the keys.
namespace bayesift {

/// Describes a model, with up to `telling` features for each class.
std::string model_json(const Model& model, std::size_t telling = 0);
/// The model `after` a change, with what was done to it.
std::string changes_json(const Model& before, const Model& after, const Changes& changes);
std::string counts_json(const Model& model, std::string_view feature,
                        std::span<const ClassCount> counts);
std::string explanation_json(const Model& model, const Explanation& explanation);
std::string evaluation_json(const Evaluation& evaluation);
std::string summary_json(const Model& model, const Summary& summary);
std::string audit_json(const Audit& audit, const Rows& rows);
/// Starts a line for a text, or goes on with the one that `lines` ends in.
void append_tokens_json(std::string& lines, std::span<const std::string_view> tokens,
                        bool are_last);

}  // namespace bayesift
