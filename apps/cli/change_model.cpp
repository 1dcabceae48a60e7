#include "cli/change_model.hpp"

#include "bayesift/update_file.hpp"
#include "cli/destination.hpp"

namespace bayesift::cli {

Model change_model(const std::string& input, const std::string& output,
                   const std::function<Model(const Model&)>& change, Console& console) {
  if (is_same_file(input, output)) {
    return update_file(input, change, [&] {
      console.note("Waiting for another process that is changing " + input + ".");
    });
  }
  Model changed = change(Model::load(input));
  changed.save(output);
  return changed;
}

}  // namespace bayesift::cli
