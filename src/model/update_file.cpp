#include "bayesift/update_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>

#include "base/files.hpp"

namespace bayesift {
namespace {

bool is_at(const Descriptor& file, const std::filesystem::path& path) {
  struct stat held {};
  struct stat named {};
  return fstat(file.get(), &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

/// The lock is on the model itself, so no lock file is left behind. Whoever held it before has
/// most likely put a new file at the path, and then that one must be locked instead.
Descriptor lock(const std::filesystem::path& path, std::function<void()> on_wait) {
  for (;;) {
    Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
    if (!file) throw_file_error(path, "update it");
    if (flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
      if (errno == EWOULDBLOCK && on_wait) std::exchange(on_wait, nullptr)();
      while (flock(file.get(), LOCK_EX) != 0) {
        if (errno != EINTR) throw_file_error(path, "lock it");
      }
    }
    if (is_at(file, path)) return file;
  }
}

}  // namespace

Model update_file(const std::filesystem::path& path,
                  const std::function<Model(const Model&)>& change,
                  const std::function<void()>& on_wait,
                  const std::vector<std::filesystem::path>& sources) {
  const Descriptor locked = lock(path, on_wait);
  const Model model = Model::load(path);
  Model changed = change(model);
  model.require_unchanged();
  changed.save(path, sources);
  return changed;
}

}  // namespace bayesift
