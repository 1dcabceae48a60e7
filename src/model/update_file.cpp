#include "bayesift/update_file.hpp"

#include <cerrno>
#include <utility>

#include "base/files.hpp"
#include "bayesift/system.hpp"

namespace bayesift {
namespace {

using system::File;

bool is_at(const File& file, const std::filesystem::path& path) {
  const auto held = file.status();
  const auto named = system::status(path);
  return held && named && held->identity == named->identity;
}

/// The lock is on the model itself, so no lock file is left behind. Whoever held it before has
/// most likely put a new file at the path, and then that one must be locked instead.
File lock(const std::filesystem::path& path, std::function<void()> on_wait) {
  for (;;) {
    File file = File::open(path, File::Use::update);
    if (!file) throw_file_error(path, "update it");
    if (!file.lock(false)) {
      if (errno == EWOULDBLOCK && on_wait) std::exchange(on_wait, nullptr)();
      if (!file.lock(true)) throw_file_error(path, "lock it");
    }
    if (is_at(file, path)) return file;
  }
}

}  // namespace

Model update_file(const std::filesystem::path& path,
                  const std::function<Model(const Model&)>& change,
                  const std::function<void()>& on_wait,
                  const std::vector<std::filesystem::path>& sources) {
  const File locked = lock(path, on_wait);
  const Model model = Model::load(path);
  Model changed = change(model);
  model.require_unchanged();
  changed.save(path, sources);
  return changed;
}

}  // namespace bayesift
