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

void RowSample::offer(const Rows& rows, std::span<const Offer> offers) {
  const std::lock_guard lock(mutex_);
  for (const auto [index, hash, tokens] : offers) {
    if (hash > highest_hash_ || rows.weight(index) == 0) continue;
    const Rows row = rows.slice(index, 1);
    rows_.push_back({texts_.keep(row.texts[0]),
                     texts_.keep(row.labels[0]),
                     {row.numbers.begin(), row.numbers.end()},
                     {row.categories.begin(), row.categories.end()},
                     row.weight(0),
                     1,
                     tokens,
                     hash});
    cost_ += cost_of(rows_.back());
  }
  if (cost_ / 2 <= budget_) return;
  trim();
  Arena kept;
  for (SampledRow& row : rows_) {
    row.text = kept.keep(row.text);
    row.label = kept.keep(row.label);
  }
  texts_ = std::move(kept);
}

std::span<const SampledRow> RowSample::rows() {
  trim();
  return rows_;
}

std::size_t RowSample::cost_of(const SampledRow& row) const {
  const std::size_t cost = row.tokens + row.numbers.size() + row.categories.size() + kTokensPerRow;
  return std::min(cost, budget_ / kFewestRows);
}

void RowSample::trim() {
  std::vector<std::pair<std::uint64_t, std::size_t>> order;
  for (const SampledRow& row : rows_) order.emplace_back(row.hash, order.size());
  std::ranges::sort(order);
  std::vector<SampledRow> kept;
  kept.reserve(rows_.capacity());
  cost_ = 0;
  for (const auto& [hash, index] : order) {
    SampledRow& row = rows_[index];
    if (!kept.empty() && kept.back().hash == hash) {
      kept.back().weight += row.weight;
      kept.back().copies += row.copies;
    } else if (cost_ + cost_of(row) <= budget_) {
      cost_ += cost_of(row);
      kept.push_back(std::move(row));
    } else {
      highest_hash_ = hash - 1;
      break;
    }
  }
  rows_ = std::move(kept);
}

}  // namespace bayesift
