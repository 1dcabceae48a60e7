#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace bayesift {

/// Keeps the best few of any number of items, in whatever order they come.
template <class Item, class IsBetter>
class Best {
 public:
  explicit Best(std::size_t count) : count_(count) {}

  /// What an item must beat to be kept. Null until as many as are wanted have come.
  const Item* bar() const { return count_ != 0 && heap_.size() == count_ ? heap_.data() : nullptr; }

  void offer(Item item) {
    if (bar() != nullptr && !IsBetter()(item, *bar())) return;
    heap_.push_back(std::move(item));
    std::ranges::push_heap(heap_, IsBetter());
    if (heap_.size() <= count_) return;
    std::ranges::pop_heap(heap_, IsBetter());
    heap_.pop_back();
  }

  /// The best first.
  std::vector<Item> take() {
    std::ranges::sort(heap_, IsBetter());
    return std::exchange(heap_, {});
  }

 private:
  std::size_t count_;
  std::vector<Item> heap_;
};

}  // namespace bayesift
