#pragma once

#include <set>
#include <string>
#include <vector>

#include "bayesift/input.hpp"
#include "bayesift/model.hpp"
#include "bayesift/options.hpp"
#include "bayesift/output.hpp"
#include "bayesift/settings.hpp"
#include "bayesift/summary.hpp"
#include "cli/syntax.hpp"

/// The library's options on the command line. Each stores into its target, which must outlive it.
namespace bayesift::cli {

OptionGroup input_group(InputOptions& input);
OptionGroup output_group(OutputOptions& output);
OptionGroup summary_group(SummaryOptions& summary);

/// -m
Option model_option(std::string& path, std::string help = "The model to use.");
/// -o
Option output_option(std::string& path, std::string value_name, std::string help);

/// The options that a model is trained with.
class ModelSettings {
 public:
  OptionGroup model_group();
  OptionGroup text_group();
  /// Both, left out of help, for a verb that only checks them against a model's.
  OptionGroup unlisted_group();

  /// Throws UsageError if they do not go together.
  Options options() const;
  const TextOptions& text() const { return options_.text; }
  /// The lists of stop words that were named.
  const std::vector<std::string>& files() const { return stop_lists_; }

  /// Throws UsageError if an option was given that `model` was not trained with.
  void check_against(const Model& model) const;

 private:
  OptionGroup tracked(OptionGroup group);

  Options options_;
  std::set<std::string> given_;
  std::vector<std::string> stop_lists_;
};

/// Returns an option as it would be typed, such as "--alpha 0.5". A list is only counted.
std::string as_typed(const Setting& setting);

}  // namespace bayesift::cli
