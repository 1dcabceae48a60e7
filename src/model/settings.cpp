#include "bayesift/settings.hpp"

namespace bayesift {
namespace {

template <class Settings>
void list_settings(std::span<const OptionSpec<Settings>> specs, const Settings& from,
                   std::vector<Setting>& settings) {
  for (const OptionSpec<Settings>& spec : specs) {
    const std::string value = spec.get(from);
    settings.push_back({std::string(spec.name), spec.type, value, value == spec.get(Settings{})});
  }
}

}  // namespace

std::vector<Setting> settings_of(const Options& options) {
  std::vector<Setting> settings;
  list_settings(model_option_specs(), options, settings);
  list_settings(text_option_specs(), options.text, settings);
  return settings;
}

}  // namespace bayesift
