#include "cli/change_model.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <optional>

#include "bayesift/update_file.hpp"
#include "cli/destination.hpp"

namespace bayesift::cli {
namespace {

namespace fs = std::filesystem;

/// Whoever could read the old file, such as a server, may not be able to read the new one.
void save_and_tell(const std::string& output, Console& console, const std::function<void()>& save) {
  std::error_code error;
  const fs::file_status before = fs::status(output, error);
  save();
  console.saved(output);
  if (!fs::exists(before) || fs::status(output, error).permissions() == before.permissions())
    return;
  console.warn(fmt::format(
      "{} reveals its data, so it is now as private as that is. chmod shares it again.", output));
}

}  // namespace

void save_model(const Model& model, const std::string& output,
                const std::vector<std::string>& sources, Console& console) {
  save_and_tell(output, console, [&] { model.save(output, {sources.begin(), sources.end()}); });
}

Model change_model(const std::string& input, const std::string& output,
                   const std::function<Model(const Model&)>& change, Console& console,
                   std::vector<std::string> sources) {
  std::optional<Model> changed;
  if (is_same_file(input, output)) {
    const auto on_wait = [&] {
      console.note("Waiting for another process that is changing " + input + ".");
    };
    save_and_tell(output, console, [&] {
      changed = update_file(input, change, on_wait, {sources.begin(), sources.end()});
    });
    return changed.value();
  }
  const Model model = Model::load(input);
  changed = change(model);
  model.require_unchanged();
  sources.push_back(input);
  save_model(*changed, output, sources, console);
  return *changed;
}

}  // namespace bayesift::cli
