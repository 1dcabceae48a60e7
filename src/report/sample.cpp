#include "report/sample.hpp"

#include <xxhash.h>

#include <algorithm>

#include "base/strings.hpp"

namespace bayesift::report {
namespace {

constexpr std::size_t kLongestText = 8000;

std::size_t rows_per_label(std::size_t classes) {
  return std::clamp<std::size_t>(3000 / classes, 3, 500);
}

std::uint64_t hash_of(const Rows& row) {
  std::uint64_t hash = XXH3_64bits(row.texts[0].data(), row.texts[0].size());
  for (const std::string_view value : row.categories) {
    hash = XXH3_64bits_withSeed(value.data(), value.size(), hash);
  }
  if (!row.vectors.empty()) {
    hash = XXH3_64bits_withSeed(row.vectors.data(), row.vectors.size_bytes(), hash);
  }
  if (row.numbers.empty()) return hash;
  return XXH3_64bits_withSeed(row.numbers.data(), row.numbers.size_bytes(), hash);
}

}  // namespace

void Shortlist::offer(Key key, const Model& model, const Rows& row, Guess guess) {
  if (examples_.size() == capacity_ && key >= examples_.rbegin()->first) return;
  const auto [place, is_new] = examples_.try_emplace(key, Example{model, guess, {}});
  if (!is_new) return;
  const std::string_view text = row.texts[0].substr(0, character_start(row.texts[0], kLongestText));
  place->second.row.append({.texts = {&text, 1},
                            .numbers = row.numbers,
                            .categories = row.categories,
                            .vectors = row.vectors});
  if (examples_.size() > capacity_) examples_.erase(std::prev(examples_.end()));
}

std::vector<const Example*> Shortlist::examples() const {
  std::vector<const Example*> result;
  result.reserve(examples_.size());
  for (const auto& [key, example] : examples_) result.push_back(&example);
  return result;
}

void Sample::add(const Model& model, const Rows& rows, const Predictions& predictions) {
  const auto classes = model.classes();
  std::vector<Shortlist*> shortlists(classes.size());
  const std::lock_guard lock(mutex_);
  keep_label_case_ = model.options().keep_label_case;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Prediction prediction = predictions[index];
    if (prediction.blank) continue;
    const Rows row = rows.slice(index, 1);
    const Guess guess = prediction.answer();
    const std::uint64_t hash = hash_of(row);
    least_sure_.offer({prediction.ranked[0].probability, hash}, model, row, prediction.ranked[0]);
    if (prediction.chosen.empty()) continue;

    Shortlist*& shortlist = shortlists[guess.class_index];
    if (shortlist == nullptr) {
      const std::string key = key_of(classes[guess.class_index].label);
      shortlist = &by_label_.try_emplace(key, rows_per_label(classes.size())).first->second;
    }
    shortlist->offer({0, hash}, model, row, guess);
  }
}

std::vector<const Example*> Sample::of_label(std::string_view label) const {
  const auto found = by_label_.find(key_of(label));
  return found == by_label_.end() ? std::vector<const Example*>{} : found->second.examples();
}

std::string Sample::key_of(std::string_view label) const {
  return keep_label_case_ ? std::string(label) : fold_case(label);
}

}  // namespace bayesift::report
