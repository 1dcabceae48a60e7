#include "cli/data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <filesystem>

#include "bayesift/errors.hpp"
#include "bayesift/system.hpp"
#include "cli/layout.hpp"
#include "cli/settings.hpp"

namespace bayesift::cli {
namespace {

[[noreturn]] void refuse_both(std::string_view path) {
  throw UsageError(fmt::format("give either texts with -t or files such as '{}', not both.", path));
}

/// A text that was given without -t would otherwise be reported only as a missing file.
void refuse_bare_text(const std::string& path) {
  std::error_code ignored;
  if (path.find(' ') == std::string::npos || std::filesystem::exists(path, ignored)) return;
  throw FileError(
      fmt::format("{}: there is no such file. If it is a text, put -t before it.", path));
}

Reader announced(Reader reader, Console& console) {
  for (const std::string& choice : reader.choices()) console.aside(choice);
  return reader;
}

}  // namespace

OptionGroup Data::input_group() { return cli::input_group(input_); }

Option Data::text_option() {
  const auto add = [this](const std::string& text) {
    if (!paths_.empty()) refuse_both(paths_[0]);
    texts_.push_back(text);
  };
  return repeatable({"text", "TEXT", "A text, instead of DATA. More may follow it.", add, 't'});
}

Option Data::unlabelled_option(std::string_view help) {
  return repeatable({"unlabelled", "DATA", std::string(help),
                     [this](const std::string& path) { unlabelled_.push_back(path); }});
}

std::vector<std::string> Data::all_paths() const {
  std::vector<std::string> paths = paths_;
  paths.insert(paths.end(), unlabelled_.begin(), unlabelled_.end());
  return paths;
}

std::function<void(const std::string&)> Data::operands() {
  return [this](const std::string& operand) {
    if (texts_.empty()) return paths_.push_back(operand);
    std::error_code ignored;
    if (std::filesystem::is_regular_file(operand, ignored)) refuse_both(operand);
    texts_.push_back(operand);
  };
}

std::string Data::subject() const {
  std::vector<std::string> names;
  for (const std::string& path : paths_) {
    const std::string name = std::filesystem::path(path).filename().string();
    if (path != "-") names.push_back(name.empty() ? path : name);
  }
  if (names.size() > 3) return fmt::format("{} and {} more", names[0], grouped(names.size() - 1));
  return joined(names, ", ");
}

void Data::require_paths() const {
  if (paths_.empty()) {
    throw UsageError("DATA is missing. Name a file of labelled rows, or - for standard input.");
  }
}

Reader Data::open_for_training(const Options& options, Console& console) const {
  require_paths();
  return announced(Reader::for_training(sources(), input_, options), console);
}

Reader Data::open_for_model(const Model& model, Console& console) const {
  require_paths();
  return announced(Reader::for_model(sources(), input_, model), console);
}

Reader Data::open_for_predicting(const Model& model, Console& console) const {
  if (!texts_.empty()) return Reader::of_texts(texts_, model.schema());
  return announced(Reader::for_predicting(sources_to_label(console), input_, model), console);
}

Reader Data::open_for_predicting(const Schema& schema, Console& console) const {
  if (!texts_.empty()) return Reader::of_texts(texts_, schema);
  return announced(Reader::for_predicting(sources_to_label(console), input_, schema), console);
}

std::uint64_t Data::read_unlabelled(const Schema& schema,
                                    const std::function<void(const Rows&)>& take,
                                    Console& console) const {
  if (unlabelled_.empty()) return 0;
  std::vector<Source> sources;
  sources.reserve(unlabelled_.size());
  for (const std::string& path : unlabelled_) sources.push_back({path});
  Reader reader = announced(Reader::for_unlabelled(std::move(sources), input_, schema), console);
  std::atomic<std::uint64_t> texts = 0;
  const auto visit = [&](const Batch& batch) {
    texts += batch.rows.size() - std::ranges::count(batch.rows.texts, std::string_view());
    take(batch.rows);
  };
  reader.read(visit, {}, console.execution());
  report_reading(reader, console);
  if (texts != 0) return texts;
  throw DataError(fmt::format("{}: there is no text in it. Check the file, or drop --unlabelled.",
                              joined(unlabelled_, ", ")));
}

std::vector<Source> Data::sources_to_label(Console& console) const {
  for (const std::string& path : paths_) refuse_bare_text(path);
  if (paths_.empty() && system::is_terminal(system::Standard::input)) {
    console.note(fmt::format("Type one text a line, and {} to end.", system::end_of_input_keys()));
  }
  return sources();
}

std::vector<Source> Data::sources() const {
  std::vector<Source> sources;
  for (const std::string& path : paths_) sources.push_back({path});
  if (sources.empty()) sources.push_back({"-"});
  return sources;
}

void report_reading(const Reader& reader, Console& console) {
  for (const std::string& note : reader.notes()) console.warn(note);
}

}  // namespace bayesift::cli
