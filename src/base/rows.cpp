#include "bayesift/rows.hpp"

#include <algorithm>

#include "base/memory.hpp"

namespace bayesift {
namespace {

template <class T>
std::span<const T> cells_of(std::span<const T> cells, std::size_t rows, std::size_t first,
                            std::size_t count) {
  if (cells.empty()) return {};
  const std::size_t width = cells.size() / rows;
  return cells.subspan(first * width, count * width);
}

template <class T>
void extend(std::vector<T>& cells, std::span<const T> more) {
  cells.insert(cells.end(), more.begin(), more.end());
}

}  // namespace

Rows Rows::slice(std::size_t first, std::size_t count) const {
  return {texts.subspan(first, count),
          cells_of(labels, size(), first, count),
          cells_of(weights, size(), first, count),
          cells_of(numbers, size(), first, count),
          cells_of(categories, size(), first, count),
          cells_of(vectors, size(), first, count)};
}

void Dataset::append(const Rows& rows) {
  std::size_t bytes = 0;
  for (const auto strings : {rows.texts, rows.labels, rows.categories}) {
    for (const std::string_view string : strings) bytes += string.size();
  }
  const auto block = std::make_shared<Buffer<char>>(bytes);
  storage_.push_back(block);
  char* next = block->data();
  const auto copy = [&](std::span<const std::string_view> from, std::vector<std::string_view>& to) {
    for (const std::string_view string : from) {
      to.emplace_back(next, string.size());
      next = std::ranges::copy(string, next).out;
    }
  };
  copy(rows.texts, texts_);
  copy(rows.labels, labels_);
  copy(rows.categories, categories_);
  extend(weights_, rows.weights);
  extend(numbers_, rows.numbers);
  extend(vectors_, rows.vectors);
}

Dataset Dataset::select(std::span<const std::size_t> indices) const {
  Dataset chosen;
  chosen.storage_ = storage_;
  for (const std::size_t index : indices) {
    const Rows row = rows().slice(index, 1);
    extend(chosen.texts_, row.texts);
    extend(chosen.labels_, row.labels);
    extend(chosen.weights_, row.weights);
    extend(chosen.numbers_, row.numbers);
    extend(chosen.categories_, row.categories);
    extend(chosen.vectors_, row.vectors);
  }
  return chosen;
}

}  // namespace bayesift
