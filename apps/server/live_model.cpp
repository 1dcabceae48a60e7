#include "live_model.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <chrono>
#include <exception>
#include <utility>

namespace bayesift::server {

LiveModel::LiveModel(const ServeOptions& options, Metrics& metrics)
    : options_(options),
      metrics_(metrics),
      settled_(version_on_disk()),
      tried_(settled_),
      model_(Model::load_copy(options.model)),
      watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

Model LiveModel::current() const {
  const std::lock_guard lock(mutex_);
  return model_;
}

LiveModel::Version LiveModel::version_on_disk() const {
  struct stat file {};
  if (stat(options_.model.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return {};
  return {static_cast<std::int64_t>(file.st_dev), static_cast<std::int64_t>(file.st_ino),
          file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
}

// Unlike change notices, polling also sees through symbolic links and on network file systems.
void LiveModel::watch(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    if (const Version version = version_on_disk(); version != settled_) reload(version);
  }
}

void LiveModel::reload(const Version& version) {
  const bool is_second_try = std::exchange(tried_, version) == version;
  try {
    if (version == Version{}) throw std::runtime_error(options_.model + ": the file is gone.");
    Model model = Model::load_copy(options_.model);
    const std::uint64_t rows = model.rows();
    {
      const std::lock_guard lock(mutex_);
      std::swap(model_, model);
    }
    ++metrics_.reloads;
    options_.log(fmt::format("{}: now serving the new model, of {} rows.", options_.model, rows));
  } catch (const std::exception& error) {
    // The file may still be being written: it is damaged only if it fails again, unchanged.
    if (!is_second_try) return;
    ++metrics_.failed_reloads;
    options_.warn(fmt::format("{} Still serving the model from before.", error.what()));
  }
  settled_ = version;
}

}  // namespace bayesift::server
