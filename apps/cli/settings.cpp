#include "cli/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "bayesift/errors.hpp"
#include "cli/layout.hpp"

namespace bayesift::cli {
namespace {

std::string value_name(std::string_view name, OptionType type) {
  if (type == OptionType::flag) return "";
  if (type == OptionType::integer) return "N";
  if (type == OptionType::real) return "X";
  if (name == "where") return "CONDITION";
  if (name == "keep" || name == "by") return "COLUMNS";
  if (type == OptionType::choice) return "NAME";
  if (name == "stem") return "LANGUAGE";
  std::string last_word(name.substr(name.rfind('-') + 1));
  for (char& letter : last_word) letter = static_cast<char>(std::toupper(letter));
  return last_word;
}

template <class Settings>
std::string help_of(const OptionSpec<Settings>& spec) {
  std::string help(spec.help);
  if (!help.ends_with('.')) help += '.';
  if (!spec.choices.empty()) help += fmt::format(" One of: {}.", joined(spec.choices, ", "));
  const std::string value = spec.get(Settings{});
  const bool is_told = spec.type == OptionType::flag || value.empty() || value == "0";
  return is_told ? help : fmt::format("{} Default: {}.", help, value);
}

/// A list option adds to its list each time it is given. Any other takes one value.
template <class Settings>
OptionGroup group_of(std::string_view title, std::span<const OptionSpec<Settings>> specs,
                     Settings& target) {
  OptionGroup group{title, {}};
  for (const OptionSpec<Settings>& spec : specs) {
    const auto set = [&spec, &target](const std::string& value) {
      const std::string before = spec.type == OptionType::list ? spec.get(target) : "";
      spec.set(target, before.empty() ? value : fmt::format("{}\n{}", before, value));
    };
    group.options.push_back({.name = std::string(spec.name),
                             .value_name = value_name(spec.name, spec.type),
                             .help = help_of(spec),
                             .set = set,
                             .choices = spec.choices,
                             .repeats = spec.type == OptionType::list});
  }
  return group;
}

/// The words of a list may be stored in any order.
std::set<std::string> word_set(const Options& options) {
  return {options.text.stop_words.begin(), options.text.stop_words.end()};
}

}  // namespace

OptionGroup input_group(InputOptions& input) {
  return group_of("Input", input_option_specs(), input);
}

OptionGroup output_group(OutputOptions& output) {
  return group_of("Output", output_option_specs(), output);
}

OptionGroup summary_group(SummaryOptions& summary) {
  return group_of("Groups and trends", summary_option_specs(), summary);
}

Option model_option(std::string& path, std::string help) {
  return text_option("model", "MODEL", path, std::move(help), 'm');
}

Option output_option(std::string& path, std::string value_name, std::string help) {
  return text_option("output", std::move(value_name), path, std::move(help), 'o');
}

OptionGroup ModelSettings::model_group() {
  return tracked(group_of("Model", model_option_specs(), options_));
}

OptionGroup ModelSettings::text_group() {
  OptionGroup group = group_of("Text", text_option_specs(), options_.text);
  Option& stop_words = *std::ranges::find(group.options, "stop-words", &Option::name);
  stop_words.value_name = "english|FILE";
  stop_words.set = [this, add = stop_words.set](const std::string& name) {
    stop_lists_.push_back(name);
    add(joined(read_stop_words(name), "\n"));
  };
  return tracked(std::move(group));
}

OptionGroup ModelSettings::unlisted_group() {
  OptionGroup group{"", model_group().options};
  for (Option& option : text_group().options) group.options.push_back(std::move(option));
  return group;
}

OptionGroup ModelSettings::tracked(OptionGroup group) {
  for (Option& option : group.options) {
    option.set = [this, name = option.name, set = option.set](const std::string& value) {
      given_.insert(name);
      set(value);
    };
  }
  return group;
}

Options ModelSettings::options() const {
  Options options = options_;
  if (given_.contains("label-separator")) options.multi_label = true;
  validate(options);
  return options;
}

void ModelSettings::check_against(const Model& model) const {
  const std::vector<Setting> asked = settings_of(options_);
  const std::vector<Setting> saved = settings_of(model.options());
  for (std::size_t index = 0; index < asked.size(); ++index) {
    const Setting& setting = saved[index];
    const bool agrees = setting.name == "stop-words"
                            ? word_set(options_) == word_set(model.options())
                            : setting.value == asked[index].value;
    if (agrees || !given_.contains(setting.name)) continue;
    throw UsageError(fmt::format(
        "the model keeps the options that it was trained {}. Leave out --{}, or train a new one.",
        setting.is_default ? "with" : "with, such as " + as_typed(setting), setting.name));
  }
}

std::string as_typed(const Setting& setting) {
  if (setting.type == OptionType::flag) return "--" + setting.name;
  if (setting.type != OptionType::list) return fmt::format("--{} {}", setting.name, setting.value);
  return fmt::format("--{} ({})", setting.name,
                     counted(std::ranges::count(setting.value, '\n') + 1, "word"));
}

}  // namespace bayesift::cli
