#include "count/word_counts.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace bayesift {
namespace {

constexpr std::size_t kMostDenseWords = 1 << 17;
constexpr std::size_t kMostDenseTags = 32;

}  // namespace

void WordCounts::add(std::span<const std::uint32_t> words, std::size_t vocabulary,
                     std::uint32_t tag, double weight) {
  const bool tag_is_dense = tag < kMostDenseTags;
  const std::size_t wanted_words = std::min(vocabulary, kMostDenseWords);
  if (tag_is_dense && (wanted_words > dense_words_ || tag >= dense_tags_)) {
    grow_dense(
        wanted_words > dense_words_ ? std::min(8 * wanted_words, kMostDenseWords) : dense_words_,
        std::max<std::size_t>(dense_tags_, std::bit_ceil(tag + 1)));
  }
  if (tag_is_dense) used_tags_ = std::max(used_tags_, tag + 1);
  const std::size_t dense_words = tag_is_dense ? dense_words_ : 0;
  const std::size_t stride = dense_tags_;
  double* dense = dense_.data();
  for (const std::uint32_t word : words) {
    if (word < dense_words) [[likely]] {
      dense[word * stride + tag] += weight;
    } else {
      sparse_[std::uint64_t{word} << 32 | tag] += weight;
    }
  }
}

void WordCounts::grow_dense(std::size_t words, std::size_t tags) {
  Buffer<double> larger(words * tags, 0);
  for (std::size_t word = 0; word < dense_words_; ++word) {
    for (std::size_t tag = 0; tag < dense_tags_; ++tag) {
      larger[word * tags + tag] = dense_[word * dense_tags_ + tag];
    }
  }
  dense_.swap(larger);
  dense_words_ = words;
  dense_tags_ = tags;
}

void WordCounts::freeze() {
  for (const auto& [key, count] : sparse_) {
    const std::size_t word = key >> 32;
    if (rest_starts_.size() < word + 2) rest_starts_.resize(word + 2);
    ++rest_starts_[word];
  }
  std::partial_sum(rest_starts_.begin(), rest_starts_.end(), rest_starts_.begin());
  rest_.resize(sparse_.size());
  for (const auto& [key, count] : sparse_) {
    rest_[--rest_starts_[key >> 32]] = {static_cast<std::uint32_t>(key), count};
  }
  sparse_ = {};
}

}  // namespace bayesift
