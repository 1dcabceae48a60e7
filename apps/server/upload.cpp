#include "upload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <vector>

namespace bayesift::server {

Upload::Upload(const Request& request) {
  // A column's name may hold anything, so each comes whole and is not parsed as a list.
  const std::map<std::string_view, std::vector<std::string>*> lists = {
      {"text", &input.text_columns},
      {"numeric", &input.numeric_columns},
      {"category", &input.category_columns},
      {"labels", &input.label_columns},
      {"by", &split.by}};
  const std::map<std::string_view, std::string*> texts = {
      {"name", &name},
      {"as", &format},
      {"version", &version},
      {"label-separator", &labels.label_separator}};
  const auto specs = input_option_specs();
  const auto split_specs = summary_option_specs();
  for (const auto& [key, value] : request.query()) {
    const auto spec = std::ranges::find(specs, key, &OptionSpec<InputOptions>::name);
    const auto split_spec = std::ranges::find(split_specs, key, &OptionSpec<SummaryOptions>::name);
    if (lists.contains(key)) {
      lists.at(key)->push_back(value);
    } else if (texts.contains(key)) {
      *texts.at(key) = value;
    } else if (key == "multi-label" || key == "own") {
      (key == "own" ? is_own : labels.multi_label) = true;
    } else if (spec != specs.end()) {
      spec->set(input, value);
    } else if (split_spec != split_specs.end()) {
      split_spec->set(split, value);
    } else {
      throw Refusal(400, fmt::format("the query's \"{}\" is not an input option.", key));
    }
  }
  validate(labels);
  source = {name, request.body};
}

void Upload::require_version(std::uint64_t current) const {
  if (version.empty() || version == std::to_string(current)) return;
  throw Refusal(409, "the model has changed since the report. Make that again.");
}

}  // namespace bayesift::server
