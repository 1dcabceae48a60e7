#include "train/row_sample.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "count/class_tally.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kTokensPerRow = 32;
constexpr std::size_t kFewestRows = 256;

}  // namespace

std::uint64_t content_hash(std::span<const Key> tokens, const Rows& row) {
  std::uint64_t hash = XXH3_64bits(tokens.data(), tokens.size_bytes());
  for (const double number : row.numbers) {
    hash = phrase_key(hash, std::isnan(number) ? 1 : std::bit_cast<Key>(number));
  }
  for (const std::string_view category : row.categories)
    hash = phrase_key(hash, word_key(category));
  return hash;
}

std::uint64_t RowHasher::operator()(std::uint64_t content, std::string_view label_cell) {
  const auto [entry, is_new] = classes_by_cell_.try_emplace(word_key(label_cell));
  if (is_new) {
    for (const auto& [key, spelling] : classes_of_cell(label_cell, options_)) {
      entry->second ^= word_key(key);
    }
  }
  return phrase_key(content, entry->second);
}

void RowSample::offer(const Rows& row, std::span<const Key> tokens, RowHasher& hasher) {
  const std::uint64_t hash = hasher(content_hash(tokens, row), row.labels[0]);
  if (hash > highest_hash_ || row.weight(0) == 0) return;
  SampledRow& kept = rows_[hash];
  if (kept.copies == 0) {
    kept.text = row.texts[0];
    kept.label = row.labels[0];
    kept.numbers.assign(row.numbers.begin(), row.numbers.end());
    kept.categories.assign(row.categories.begin(), row.categories.end());
    kept.tokens = tokens.size();
    cost_ += cost_of(kept);
  }
  kept.weight += row.weight(0);
  ++kept.copies;
  trim();
}

void RowSample::absorb(RowSample other) {
  highest_hash_ = std::min(highest_hash_, other.highest_hash_);
  cost_ += other.cost_;
  rows_.merge(other.rows_);
  for (const auto& [hash, copy] : other.rows_) {
    SampledRow& kept = rows_.at(hash);
    kept.weight += copy.weight;
    kept.copies += copy.copies;
    cost_ -= cost_of(copy);
  }
  trim();
}

std::size_t RowSample::cost_of(const SampledRow& row) const {
  const std::size_t cost = row.tokens + row.numbers.size() + row.categories.size() + kTokensPerRow;
  return std::min(cost, budget_ / kFewestRows);
}

void RowSample::trim() {
  while (cost_ > budget_ || (!rows_.empty() && rows_.rbegin()->first > highest_hash_)) {
    const auto last = std::prev(rows_.end());
    highest_hash_ = std::min(highest_hash_, last->first - 1);
    cost_ -= cost_of(last->second);
    rows_.erase(last);
  }
}

}  // namespace bayesift
