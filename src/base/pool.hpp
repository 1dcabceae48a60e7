#pragma once

#include <array>
#include <atomic>
#include <memory>

namespace bayesift {

/// Keeps scratch objects between calls. It takes no lock, so a forked child can go on using it.
template <class T>
class Pool {
 public:
  Pool() = default;
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    for (std::atomic<T*>& place : idle_) delete place.load();
  }

  /// Calls `work` with an idle object, or a new one made of `arguments`. If `work` throws, the
  /// object is discarded.
  template <class Work, class... Arguments>
  void use(Work work, const Arguments&... arguments) {
    std::unique_ptr<T> object;
    for (std::atomic<T*>& place : idle_) {
      if (place.load(std::memory_order_relaxed) != nullptr) object.reset(place.exchange(nullptr));
      if (object) break;
    }
    if (!object) object = std::make_unique<T>(arguments...);
    work(*object);
    for (std::atomic<T*>& place : idle_) {
      object.reset(place.exchange(object.release()));
      if (!object) break;
    }
  }

 private:
  std::array<std::atomic<T*>, 64> idle_{};
};

}  // namespace bayesift
