#include "cli/change_model.hpp"

#include <optional>

#include "bayesift/update_file.hpp"
#include "cli/destination.hpp"

namespace bayesift::cli {
void save_model(const Model& model, const std::string& output,
                const std::vector<std::string>& sources, Console& console) {
  replace_file(output, console, [&] {
    model.save(output, {sources.begin(), sources.end()});
    console.saved(output);
  });
}

Model change_model(const std::string& input, const std::string& output,
                   const std::function<Model(const Model&)>& change, Console& console,
                   std::vector<std::string> sources) {
  std::optional<Model> changed;
  if (is_same_file(input, output)) {
    const auto on_wait = [&] {
      console.note("Waiting for another process that is changing " + input + ".");
    };
    replace_file(output, console, [&] {
      changed = update_file(input, change, on_wait, {sources.begin(), sources.end()});
      console.saved(output);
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
