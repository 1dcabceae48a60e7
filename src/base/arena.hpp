#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "base/memory.hpp"

namespace bayesift {

/// Room for strings that stay where they are until `clear`.
class Arena {
 public:
  char* allocate(std::size_t size) {
    if (blocks_.empty() || size > blocks_.back().size() - used_) {
      const std::size_t grown = blocks_.empty() ? 4096 : 2 * blocks_.back().size();
      blocks_.emplace_back(std::max(size, std::min(grown, kLargestStep)));
      used_ = 0;
    }
    used_ += size;
    return blocks_.back().data() + used_ - size;
  }

  std::string_view keep(std::string_view text) {
    char* const copy = allocate(text.size());
    std::ranges::copy(text, copy);
    return {copy, text.size()};
  }

  /// Keeps the newest block for reuse.
  void clear() {
    if (blocks_.size() > 1) blocks_.erase(blocks_.begin(), blocks_.end() - 1);
    used_ = 0;
  }

 private:
  static constexpr std::size_t kLargestStep = std::size_t{2} << 20;
  std::vector<Buffer<char>> blocks_;
  std::size_t used_ = 0;
};

}  // namespace bayesift
