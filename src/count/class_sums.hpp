#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "bayesift/class_count.hpp"

namespace bayesift {

/// Adds up one feature's counts by class, in time that follows the classes it occurs in.
class ClassSums {
 public:
  explicit ClassSums(std::size_t classes)
      : is_few_(classes <= kScanFactor / 2),
        sums_(classes),
        is_touched_(classes),
        touched_(classes + 1),
        taken_(classes + 1) {}

  void add(std::uint32_t class_index, double count) {
    sums_[class_index] += count;
    if (is_few_) return;
    touched_[touched_count_] = class_index;
    touched_count_ += 1 - std::exchange(is_touched_[class_index], 1);
  }

  /// Calls `visit(class, sum)` for the sums, and for some that are 0, by ascending class. The next
  /// add starts afresh.
  template <class Visit>
  [[gnu::always_inline]] void drain(Visit visit) {
    const auto move_out = [&](std::uint32_t class_index) {
      is_touched_[class_index] = 0;
      visit(class_index, std::exchange(sums_[class_index], 0));
    };
    if (is_few_ || sums_.size() <= touched_count_ * kScanFactor) {
      for (std::uint32_t index = 0; index < sums_.size(); ++index) move_out(index);
    } else {
      const std::span touched(touched_.data(), touched_count_);
      if (touched.size() > 1) std::ranges::sort(touched);
      std::ranges::for_each(touched, move_out);
    }
    touched_count_ = 0;
  }

  /// Drains the sums into a list of those that are not 0.
  std::span<ClassCount> take() {
    std::size_t size = 0;
    drain([&](std::uint32_t class_index, double sum) {
      taken_[size] = {class_index, sum};
      size += sum != 0;
    });
    return {taken_.data(), size};
  }

 private:
  /// Scanning this many classes costs about as much as sorting one.
  static constexpr std::size_t kScanFactor = 12;

  /// With few classes, all are scanned and none need be tracked.
  bool is_few_;
  std::vector<double> sums_;
  std::vector<std::uint32_t> is_touched_;
  std::vector<std::uint32_t> touched_;
  std::size_t touched_count_ = 0;
  std::vector<ClassCount> taken_;
};

}  // namespace bayesift
