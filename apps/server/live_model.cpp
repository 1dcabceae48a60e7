#include "live_model.hpp"

#include <fmt/core.h>

#include <chrono>
#include <exception>
#include <utility>

#include "bayesift/system.hpp"
#include "bayesift/update_file.hpp"

namespace bayesift::server {

LiveModel::LiveModel(const ServeOptions& options, Metrics& metrics)
    : options_(options),
      metrics_(metrics),
      settled_(version_on_disk()),
      tried_(settled_),
      current_(snapshot_of(Model::load_copy(options.model), settled_)),
      watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

LiveModel::Snapshot LiveModel::current() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

Model LiveModel::update(const std::function<Model(const Model&)>& change) {
  Model changed = update_file(options_.model, change);
  const std::lock_guard lock(reloading_);
  reload_if_changed();
  return changed;
}

LiveModel::Snapshot LiveModel::snapshot_of(Model model, const Version& version) {
  const std::string_view bytes(reinterpret_cast<const char*>(version.data()), sizeof version);
  return {std::move(model), std::hash<std::string_view>()(bytes)};
}

LiveModel::Version LiveModel::version_on_disk() const {
  const auto file = system::status(options_.model);
  if (!file || file->type != system::FileStatus::Type::regular) return {};
  return {file->identity.first, file->identity.second, file->size,
          static_cast<std::uint64_t>(file->changed)};
}

// Unlike change notices, polling also sees through symbolic links and on network file systems.
void LiveModel::watch(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const std::lock_guard lock(reloading_);
    reload_if_changed();
  }
}

void LiveModel::reload_if_changed() {
  const Version version = version_on_disk();
  if (version == settled_) return;
  const bool is_second_try = std::exchange(tried_, version) == version;
  try {
    if (version == Version{}) throw std::runtime_error(options_.model + ": the file is gone.");
    Snapshot loaded = snapshot_of(Model::load_copy(options_.model), version);
    const std::uint64_t rows = loaded.model.rows();
    {
      const std::lock_guard lock(mutex_);
      std::swap(current_, loaded);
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
