#include "cli/destination.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "bayesift/errors.hpp"
#include "bayesift/system.hpp"

namespace bayesift::cli {
namespace {

namespace fs = std::filesystem;

bool would_replace(const std::string& output, const std::string& input) {
  std::error_code error;
  if (!fs::is_regular_file(output, error)) return false;
  const auto read = input == "-" ? system::status(system::Standard::input) : system::status(input);
  for (fs::path path = fs::canonical(output, error); path.has_relative_path();
       path = path.parent_path()) {
    const auto written = system::status(path);
    if (read && written && read->identity == written->identity) return true;
  }
  return false;
}

void refuse_inputs(std::string_view option, const std::string& path, Inputs inputs) {
  if (path == "-") throw UsageError(fmt::format("{} takes the name of a file, not '-'.", option));
  for (const std::vector<std::string>& paths : inputs) {
    for (const std::string& input : paths) {
      if (!would_replace(path, input)) continue;
      throw UsageError(
          fmt::format("{} is an input, and {} would replace it. Name another file.", path, option));
    }
  }
}

OutputFile open_quoting(std::string_view option, Content content, const std::string& path,
                        const std::vector<std::string>& data, Inputs other_inputs) {
  refuse_inputs(option, path, {data});
  refuse_inputs(option, path, other_inputs);
  require_fitting_name(path, content);
  return OutputFile(path, {data.begin(), data.end()});
}

}  // namespace

bool is_same_file(const std::string& first, const std::string& second) {
  std::error_code error;
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, error), error);
  };
  return resolved(first) == resolved(second) && !error;
}

OutputFile open_rows_destination(const std::string& path, const std::vector<std::string>& data,
                                 Inputs other_inputs) {
  return open_quoting("-o", Content::rows, path, data, other_inputs);
}

OutputFile open_report_destination(const std::string& path, const std::vector<std::string>& data,
                                   Inputs other_inputs) {
  return open_quoting("--report", Content::report, path, data, other_inputs);
}

OutputFile open_model_destination(const std::string& path, const std::vector<std::string>& data,
                                  const std::vector<std::string>& other_inputs) {
  refuse_inputs("-o", path, {data, other_inputs});
  const fs::path ending = fs::path(path).extension();
  const auto ends_alike = [&](const std::string& input) {
    return fs::path(input).extension() == ending;
  };
  std::error_code error;
  if (!ending.empty() && fs::is_regular_file(path, error) &&
      std::ranges::any_of(data, ends_alike)) {
    throw UsageError(fmt::format(
        "{} looks like data, and -o would replace it with a model. Name another file, such as "
        "model.bsm.",
        path));
  }
  require_fitting_name(path, Content::model);
  return OutputFile(path);
}

void replace_file(const std::string& path, Console& console, const std::function<void()>& write) {
  std::error_code error;
  const fs::file_status before = fs::status(path, error);
  write();
  if (!fs::exists(before) || fs::status(path, error).permissions() == before.permissions()) return;
  console.warn(fmt::format(
      "{} reveals its data, so it is now as private as that is. chmod shares it again.", path));
}

Sink sink_into(OutputFile& file, const std::string& path, Console& console) {
  return {.write = [&file](std::string_view bytes) { file.write(bytes); },
          .name = path,
          .note = [&console](std::string_view line) { console.note(line); }};
}

Sink standard_sink(Console& console) {
  return {.write = [&console](std::string_view bytes) { console.print(bytes); },
          .is_terminal = console.is_terminal(),
          .note = [&console](std::string_view line) { console.note(line); }};
}

}  // namespace bayesift::cli
