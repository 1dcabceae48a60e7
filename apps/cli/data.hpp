#pragma once

#include <string>
#include <vector>

#include "bayesift/input.hpp"
#include "bayesift/model.hpp"
#include "cli/console.hpp"
#include "cli/syntax.hpp"

namespace bayesift::cli {

/// Where a verb's rows come from: its DATA operands or its -t texts, and the input options.
class Data {
 public:
  OptionGroup input_group();
  /// -t. The operands after it are more texts.
  Option text_option();
  /// --unlabelled, which may be given several times.
  Option unlabelled_option(std::string_view help);
  /// Returns the function to store in Syntax::add_operand.
  std::function<void(const std::string&)> operands();

  const std::vector<std::string>& paths() const { return paths_; }
  bool has_unlabelled() const { return !unlabelled_.empty(); }
  /// The paths of DATA and of --unlabelled.
  std::vector<std::string> all_paths() const;
  /// What to call the rows in a report.
  std::string subject() const;

  /// Throws UsageError if no DATA was given.
  void require_paths() const;

  // Each tells the user which columns were taken.
  Reader open_for_training(const Options& options, Console& console) const;
  Reader open_for_model(const Model& model, Console& console) const;
  /// Reads standard input if there is neither DATA nor -t.
  Reader open_for_predicting(const Model& model, Console& console) const;
  Reader open_for_predicting(const Schema& schema, Console& console) const;

  /// Reads the texts of --unlabelled, if it was given, from the text columns of `schema`. Returns
  /// how many there were, and throws DataError if there is none.
  std::uint64_t read_unlabelled(const Schema& schema, const std::function<void(const Rows&)>& take,
                                Console& console) const;

 private:
  std::vector<Source> sources() const;
  /// Those of a verb that also takes texts, and may wait for them to be typed.
  std::vector<Source> sources_to_label(Console& console) const;

  std::vector<std::string> paths_;
  std::vector<std::string> texts_;
  std::vector<std::string> unlabelled_;
  InputOptions input_;
};

/// Warns of what `reader` met, such as rows that it skipped.
void report_reading(const Reader& reader, Console& console);

}  // namespace bayesift::cli
