#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace bayesift {

/// For each byte of a folded text, an offset into the text that it came from; they never fall.
/// Folding mostly keeps sizes, so only the places are held where the two get out of step.
class Sources {
 public:
  std::size_t size() const { return size_; }

  std::size_t operator[](std::size_t byte) const {
    const Run& run = *(std::ranges::upper_bound(runs_, byte, {}, &Run::byte) - 1);
    return run.source + (byte - run.byte);
  }

  /// Appends `count` offsets that rise from `source` on.
  void append(std::size_t source, std::size_t count) {
    if (runs_.empty() || runs_.back().source + (size_ - runs_.back().byte) != source) {
      runs_.push_back({static_cast<std::uint32_t>(size_), static_cast<std::uint32_t>(source)});
    }
    size_ += count;
  }

  /// Drops the offsets from `size` on, or appends `source` until there are so many.
  void resize(std::size_t size, std::size_t source = 0) {
    while (size_ < size) append(source, 1);
    while (!runs_.empty() && runs_.back().byte >= size) runs_.pop_back();
    size_ = size;
  }

 private:
  struct Run {
    std::uint32_t byte;
    std::uint32_t source;
  };

  std::vector<Run> runs_;
  std::size_t size_ = 0;
};

}  // namespace bayesift
