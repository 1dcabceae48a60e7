#include "cli/destination.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "bayesift/errors.hpp"

namespace bayesift::cli {
namespace {

namespace fs = std::filesystem;

bool would_replace(const std::string& output, const std::string& input) {
  std::error_code error;
  if (!fs::is_regular_file(output, error)) return false;
  for (fs::path path = fs::canonical(output, error); path.has_relative_path();
       path = path.parent_path()) {
    if (fs::equivalent(path, input == "-" ? "/dev/stdin" : input, error)) return true;
  }
  return false;
}

}  // namespace

bool is_same_file(const std::string& first, const std::string& second) {
  std::error_code error;
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, error), error);
  };
  return resolved(first) == resolved(second) && !error;
}

OutputFile open_destination(std::string_view option, const std::string& path,
                            std::initializer_list<std::vector<std::string>> inputs) {
  if (path == "-") throw UsageError(fmt::format("{} takes the name of a file, not '-'.", option));
  for (const std::vector<std::string>& paths : inputs) {
    for (const std::string& input : paths) {
      if (!would_replace(path, input)) continue;
      throw UsageError(
          fmt::format("{} is an input, and {} would replace it. Name another file.", path, option));
    }
  }
  return OutputFile(path);
}

OutputFile open_model_destination(const std::string& path, const std::vector<std::string>& data,
                                  const std::vector<std::string>& other_inputs) {
  OutputFile file = open_destination("-o", path, {data, other_inputs});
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
  return file;
}

}  // namespace bayesift::cli
