#include "count/word_counts.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace bayesift {
namespace {

constexpr std::size_t kMostDenseWords = 1 << 17;
constexpr std::size_t kMostDenseLabels = 32;

}  // namespace

void WordCounts::add(std::span<const std::uint32_t> words, std::size_t vocabulary,
                     std::uint32_t label, double weight) {
  const bool label_is_dense = label < kMostDenseLabels;
  const std::size_t wanted_words = std::min(vocabulary, kMostDenseWords);
  if (label_is_dense && (wanted_words > dense_words_ || label >= dense_labels_)) {
    grow_dense(
        wanted_words > dense_words_ ? std::min(8 * wanted_words, kMostDenseWords) : dense_words_,
        std::max<std::size_t>(dense_labels_, std::bit_ceil(label + 1)));
  }
  if (label_is_dense) used_labels_ = std::max(used_labels_, label + 1);
  const std::size_t dense_words = label_is_dense ? dense_words_ : 0;
  const std::size_t stride = dense_labels_;
  double* dense = dense_.data();
  for (const std::uint32_t word : words) {
    if (word < dense_words) [[likely]] {
      dense[word * stride + label] += weight;
    } else {
      sparse_[std::uint64_t{word} << 32 | label] += weight;
    }
  }
}

void WordCounts::grow_dense(std::size_t words, std::size_t labels) {
  Buffer<double> larger(words * labels, 0);
  for (std::size_t word = 0; word < dense_words_; ++word) {
    for (std::size_t label = 0; label < dense_labels_; ++label) {
      larger[word * labels + label] = dense_[word * dense_labels_ + label];
    }
  }
  dense_.swap(larger);
  dense_words_ = words;
  dense_labels_ = labels;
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
