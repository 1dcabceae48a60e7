#pragma once

#include <atomic>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cstddef>
#include <mutex>
#include <span>
#include <string_view>

#include "count/class_tally.hpp"

namespace bayesift {

/// Refuses labels that are really ids: very many, and hardly any of them twice. It stops looking
/// once enough have come again, so ordinary labels cost it nothing. Threads may share it.
class IdWatch {
 public:
  /// The arguments must outlive the watch.
  IdWatch(const Options& options, const Schema& schema) : options_(options), schema_(schema) {}

  /// Takes the label cells of some rows. Throws DataError when so many labels have come without
  /// repeats that the rest is not worth waiting for.
  void see(std::span<const std::string_view> cells);
  /// Takes the labels of classes that were counted before.
  void see(const ClassTallies& classes);

  /// Call this once all labels have come. It throws for fewer of them than `see` does.
  void finish();

 private:
  void note(std::string_view label);
  void refuse_past(std::size_t most_labels) const;

  const Options& options_;
  const Schema& schema_;
  std::mutex mutex_;
  boost::unordered_flat_set<std::size_t> seen_;
  std::size_t repeats_ = 0;
  std::atomic<bool> is_satisfied_ = false;
};

/// Throws DataError if the labels of `rows` look like ids.
void refuse_ids(const Rows& rows, const Options& options, const Schema& schema);

}  // namespace bayesift
