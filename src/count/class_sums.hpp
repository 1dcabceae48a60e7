#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "bayesift/model.hpp"

namespace bayesift {

/// Adds up one feature's counts by class, in time that follows the classes it occurs in.
class ClassSums {
 public:
  explicit ClassSums(std::size_t classes)
      : sums_(classes), touched_(classes + 1), taken_(classes + 1) {}

  void add(std::uint32_t class_index, double count) {
    Sum& sum = sums_[class_index];
    touched_[touched_count_] = class_index;
    touched_count_ += 1 - sum.touched;
    sum = {sum.count + count, 1};
  }

  /// The sums that are not zero, by ascending class. The next add starts afresh.
  std::span<ClassCount> take() {
    std::size_t size = 0;
    const auto move_out = [&](std::uint32_t class_index) {
      taken_[size] = {class_index, sums_[class_index].count};
      size += sums_[class_index].count != 0;
      sums_[class_index] = {};
    };
    if (sums_.size() <= touched_count_ * kScanFactor) {
      for (std::uint32_t index = 0; index < sums_.size(); ++index) move_out(index);
    } else {
      const std::span touched(touched_.data(), touched_count_);
      if (touched.size() > 1) std::ranges::sort(touched);
      std::ranges::for_each(touched, move_out);
    }
    touched_count_ = 0;
    return {taken_.data(), size};
  }

 private:
  /// Scanning this many classes costs about as much as sorting one.
  static constexpr std::size_t kScanFactor = 12;

  struct Sum {
    double count = 0;
    std::uint32_t touched = 0;
  };
  std::vector<Sum> sums_;
  std::vector<std::uint32_t> touched_;
  std::size_t touched_count_ = 0;
  std::vector<ClassCount> taken_;
};

}  // namespace bayesift
